#include "format/compact/compact_reader.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "format/compact/run_tracker.hpp"
#include "format/compact/storage.hpp"
#include "format/support/fill_in.hpp"

namespace caliq::compact {
namespace {

/// What the chunks of one input share. Only `bind` changes it.
struct CompactSource : Source {
  explicit CompactSource(Source source) : Source(std::move(source)) {}

  RunTracker runs{*this};
  std::uint64_t records = 0;  ///< in the current file so far
  boost::unordered_flat_set<const Node*>
      reported;  ///< blocks repeat nodes, which count once in a file
};

class BlockChunk final : public Chunk {
 public:
  BlockChunk(CompactSource& source, BlockFinder::Found found, const BlockFinder& rest)
      : source_(source), found_(std::move(found)), rest_(rest) {}

  void scan(Batch& batch, const Chunk* /*previous*/) override {
    if (!found_.header) return;
    block_.emplace(source_.label(), *source_.bytes, found_.offset, *found_.header, batch.arena);
    if (source_.request.verify) block_->verify();
  }

  void bind(Batch& batch, Catalog::Editor& editor) override {
    check_continuity(batch);
    if (found_.precedes_text) text_.emplace(source_.from(found_.offset));
    if (found_.starts_file) {
      source_.runs.end_open_run(batch, editor);
      source_.reported.clear();
    }
    if (!block_ || !found_.header) return;
    StoredBlock& block = *block_;
    block.bind(source_, editor);
    block.located([&] { bind_shapes(block, editor, batch.arena); });
    const std::size_t first_run = batch.ended_runs();
    source_.runs.add(batch, editor, *found_.header, block, rest_, shapes_);
    inherited_ = common_inheritance(std::span(batch.runs).subspan(first_run));
    first_row_ = std::exchange(batch.row_count, batch.row_count + block.head().layout.rows);
    source_.records += block.head().layout.rows;
    source_.bytes->release(rest_.offset());
    if (!source_.request.definitions) return;
    for (const SiftedNode node : std::span(block.nodes()).subspan(builtin_nodes)) {
      if (source_.reported.insert(node.whole).second) batch.definitions.push_back(node.whole);
    }
    add_storage(*found_.header, block, batch.storage);
  }

  void decode(Batch& batch, Demand& demand) override {
    if (!block_) return;
    StoredBlock& block = *block_;
    const Layout& layout = block.head().layout;
    const std::uint32_t* rows = block.number_rows_from(first_row_);
    batch.row_loaders.emplace_back([&block] { block.load_order(); });
    std::vector<std::pair<std::size_t, const SiftedShape*>> incomplete;  // by segment
    for (std::size_t index = 0; index < shapes_.size(); rows += layout.shapes[index++].size) {
      const Shape& shape = *shapes_[index].shape;
      const std::span<const Layout::Place> places = layout.places_of(index);
      if (inherited_ && demand.prunes() && shapes_[index].is_prunable &&
          !demand.may_match(shape, ranges_of(block.head(), shape, places), *inherited_))
        continue;
      auto* columns = batch.arena.filled<const Cell*>(places.size(), nullptr);
      for (const std::uint32_t slot : demand.slots(shape))
        columns[slot] = block.column(places[slot].column) + places[slot].offset;
      if (!shapes_[index].whole_refs.empty())
        incomplete.emplace_back(batch.segments.size(), &shapes_[index]);
      batch.segments.push_back({.shape = &shape,
                                .size = layout.shapes[index].size,
                                .first_row = first_row_ + layout.shapes[index].first_row,
                                .columns = columns,
                                .rows = rows});
    }
    block.located([&] {
      ShapeCompleter complete(
          source_.catalog, batch.arena,
          demand.takes_transient_shapes && is_crowded(shapes_.size(), layout.rows));
      for (const auto& [segment, sifted] : incomplete)
        batch.segments[segment].shape = &complete(*sifted);
    });
    if (source_.request.verify) batch.load_rows();
  }

  [[nodiscard]] std::size_t weight() const override {
    if (!block_) return 0;
    const Head& head = block_->head();
    return sizeof(Cell) * (std::size_t{head.layout.rows} + head.layout.cells) + head.expanded_size +
           64 * std::size_t{head.nodes.end_id()};
  }

  [[nodiscard]] bool may_hand_over() const override { return found_.precedes_text; }

  [[nodiscard]] const Source* rest() const override { return text_ ? &*text_ : nullptr; }

 private:
  /// A run's name and globals are in the block that ends it, if not in earlier ones too.
  [[nodiscard]] std::string losses(std::uint64_t records) const {
    const std::uint32_t first_run = found_.header->first_run;
    const std::uint32_t runs = first_run - std::min(first_run, source_.runs.ended_runs);
    if (records == 0 && runs == 0) return "no record is lost";
    if (runs == 0) return fill_in("{} records are lost", records);
    return fill_in("{} records are lost, and the end and globals of {} run{}", records, runs,
                   runs == 1 ? "" : "s");
  }

  /// Each block says how many records and runs come before it, so a missing one shows.
  void check_continuity(Batch& batch) {
    if (found_.starts_file) source_.records = source_.runs.ended_runs = 0;
    const bool can_count = found_.header && found_.header->first_record >= source_.records;
    const std::uint64_t lost = can_count ? found_.header->first_record - source_.records : 0;
    const std::string place =
        location(source_.label(), found_.follows_damage ? found_.damage_offset : found_.offset);
    if (found_.follows_damage) {
      const std::uint64_t skipped = found_.offset - found_.damage_offset;
      batch.warnings.push_back(fill_in("{}: {} damaged bytes are skipped; {}", place, skipped,
                                       can_count && !found_.is_file_unknown
                                           ? losses(lost)
                                           : "any records and runs in them are lost"));
    } else if (found_.header && found_.header->first_record != source_.records) {
      const std::string what = can_count ? fill_in("{} records are missing before this block", lost)
                                         : "this block is out of order";
      if (!source_.request.salvage) throw damage(source_.label(), found_.offset, what);
      batch.warnings.push_back(
          fill_in("{}: {}", place, can_count ? "a block is missing; " + losses(lost) : what));
    }
    if (found_.header) source_.records = found_.header->first_record;
    batch.warnings.insert(batch.warnings.end(), found_.warnings.begin(), found_.warnings.end());
  }

  void bind_shapes(const StoredBlock& block, Catalog::Editor& editor, Arena& arena) {
    const Head& head = block.head();
    std::vector<const Shape*> models(head.layout.lists.size());
    SiftedRefs refs;
    refs.start_chunk(source_.request, is_crowded(head.layout.shapes.size(), head.layout.rows));
    shapes_.reserve(head.layout.shapes.size());
    std::size_t next_ref = 0;
    for (std::size_t index = 0; index < head.layout.shapes.size(); ++index) {
      const std::size_t first_ref = std::exchange(next_ref, head.ref_ends[index]);
      refs.gather(
          std::span(head.refs).subspan(first_ref, next_ref - first_ref),
          [&](std::size_t id) { return block.nodes()[id]; }, arena);
      const std::uint32_t list = head.layout.shapes[index].list;
      if (models[list] == nullptr) {
        std::vector<const Attribute*> columns;
        for (const std::uint32_t id : head.layout.lists[list])
          columns.push_back(&attribute_of(block.nodes()[id]));
        models[list] = &editor.shape({}, columns);
      }
      shapes_.push_back(refs.shape_like(editor, *models[list]));
    }
  }

  std::span<const ValueRange> ranges_of(const Head& head, const Shape& shape,
                                        std::span<const Layout::Place> places) {
    ranges_.assign(places.size(), {});
    for (std::size_t slot = 0; slot < places.size(); ++slot) {
      const Head::ColumnEntry& column = head.columns[places[slot].column];
      const Type type = shape.columns[slot]->type;
      if (column.has_range) ranges_[slot] = {{type, column.min}, {type, column.max}};
    }
    return ranges_;
  }

  CompactSource& source_;
  const BlockFinder::Found found_;
  const BlockFinder rest_;
  std::optional<StoredBlock> block_;
  std::optional<Source> text_;  ///< that follows
  std::vector<SiftedShape> shapes_;
  std::optional<const Node*> inherited_;  ///< if all rows inherit the same
  std::uint32_t first_row_ = 0;
  std::vector<ValueRange> ranges_;
};

class CompactReader final : public Reader {
 public:
  explicit CompactReader(Source source)
      : source_(std::move(source)),
        finder_(source_.label(), *source_.bytes, source_.request.salvage) {}

  /// The last chunk has no block: it ends the input.
  std::unique_ptr<Chunk> next() override {
    if (has_ended_) return nullptr;
    BlockFinder::Found found = finder_.next();
    has_ended_ = !found.header;
    return std::make_unique<BlockChunk>(source_, std::move(found), finder_);
  }

  [[nodiscard]] std::uint64_t progress() const override {
    return source_.bytes->stored_offset(finder_.offset());
  }

  [[nodiscard]] bool is_divisible() const override { return !source_.bytes->is_stream(); }

 private:
  CompactSource source_;
  BlockFinder finder_;
  bool has_ended_ = false;
};

}  // namespace
}  // namespace caliq::compact

namespace caliq {

std::unique_ptr<Reader> open_compact_reader(Source source) {
  return std::make_unique<compact::CompactReader>(std::move(source));
}

}  // namespace caliq

#pragma once

// Where each record has a context of its own, it is mostly through values that the job ignores: an
// iteration, a block, an address. Without those nodes there are few shapes again, and the catalog
// need not hold the nodes at all.

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <vector>

#include "format/reader.hpp"
#include "format/support/lists.hpp"

namespace caliq {

struct SiftedNode {
  const Node* whole = nullptr;  ///< may be a draft, which only `interned` lets a job see
  const Node* kept = nullptr;   ///< the chain of what the job looks at; null if that is nothing
};

/// Makes the nodes of one reader, by what ReadRequest::context asks for.
class NodeSieve {
 public:
  /// Drafts go to `arena`.
  NodeSieve(const ReadRequest& request, Arena& arena) : request_(request), arena_(arena) {}

  /// `text` counts if the attribute holds text, and else `value`. Throws as the editor does.
  SiftedNode add(Catalog::Editor& editor, SiftedNode parent, const Attribute& attribute,
                 Value value, std::string_view text);

  static bool is_draft(const Node* node) { return node != nullptr && node->id == draft_id; }

 private:
  static constexpr std::uint32_t draft_id = ~std::uint32_t{0};

  bool keeps(const Attribute& attribute);
  bool verdict_on(const Attribute& attribute);

  const ReadRequest& request_;
  Arena& arena_;
  boost::unordered_flat_map<const Attribute*, bool> verdicts_;
  const Attribute* last_attribute_ = nullptr;
  bool last_verdict_ = false;
  /// Small files repeat each other, so their nodes are best shared through the catalog.
  std::uint32_t before_drafts_ = 256;
};

/// The catalog's node with the content of `whole`.
const Node* interned(Catalog::Editor& editor, const Node* whole);

/// What a reader knows of a record's shape before the job has said whether it wants the record.
struct SiftedShape {
  const Shape* shape = nullptr;
  std::span<const Node*> whole_refs = {};  ///< if the job then needs more than `shape` has
  bool is_prunable = true;                 ///< `shape` has all that a pruner looks at
};

/// Whether a chunk has so many shapes that most will not come again.
constexpr bool is_crowded(std::size_t shapes, std::size_t records) {
  return shapes > 1024 && 2 * shapes > records;
}

/// Gives segments their shapes. It may hold the catalog's editor, so no pruner must run beside it.
class ShapeCompleter {
 public:
  ShapeCompleter(Catalog& catalog, Arena& arena, bool makes_transient)
      : catalog_(catalog), arena_(arena), makes_transient_(makes_transient) {}

  /// Throws as the editor does.
  const Shape& operator()(const SiftedShape& sifted) {
    if (sifted.whole_refs.empty()) return *sifted.shape;
    // What was only put off has no drafts.
    return makes_transient_ && !sifted.is_prunable ? transient(sifted) : complete(sifted);
  }

 private:
  const Shape& complete(const SiftedShape& sifted);
  const Shape& transient(const SiftedShape& sifted) {
    const Shape& model = *sifted.shape;
    return *new (arena_.allocate<Shape>(1))
        Shape{sifted.whole_refs, model.columns, transient_id, model.columns_id};
  }
  Catalog::Editor& editor() { return editor_ ? *editor_ : editor_.emplace(catalog_.edit()); }

  Catalog& catalog_;
  Arena& arena_;
  bool makes_transient_;
  std::optional<Catalog::Editor> editor_;
};

/// The references of a record, as a reader gathers them.
class SiftedRefs {
 public:
  /// With nothing to sift, a crowded chunk puts off its shapes, in case they need not be kept.
  void start_chunk(const ReadRequest& request, bool is_crowded) {
    puts_off_ = is_crowded && !request.context;
    needs_whole_ = puts_off_ || request.all_context;
  }

  /// Takes `node_of(id)` for each id. What a shape may need later goes to `arena`.
  void gather(const auto& ids, const auto& node_of, Arena& arena) {
    const std::size_t count = ids.size();
    if (count > room_.size()) room_.resize(count);
    const Node** kept = room_.data();
    whole_ = needs_whole_ ? std::span(arena.allocate<const Node*>(count), count)
                          : std::span<const Node*>();
    const Node** whole = whole_.data();
    const bool keeps = !puts_off_;
    for (const auto id : ids) {
      const SiftedNode node = node_of(id);
      if (node.kept != nullptr && keeps) *kept++ = node.kept;
      if (whole != nullptr) *whole++ = node.whole;
    }
    kept_ = {room_.data(), kept};
  }

  [[nodiscard]] std::span<const Node* const> kept() const { return kept_; }

  /// The shape with the kept references and the columns of `model`. Throws as the editor does.
  SiftedShape shape_like(Catalog::Editor& editor, const Shape& model) {
    const Shape*& guess = recent_[kept_.empty() ? 0 : kept_.back()->id % recent_.size()];
    if (guess == nullptr || guess->columns_id != model.columns_id ||
        !same_items(kept_, guess->refs))
      guess = &editor.shape_like(model, kept_);
    return with(*guess);
  }

  /// `shape` has the kept references.
  [[nodiscard]] SiftedShape with(const Shape& shape) const {
    if (whole_.empty() || same_items(whole_, kept_)) return {&shape};
    return {&shape, whole_, !puts_off_};
  }

 private:
  bool puts_off_ = false;
  bool needs_whole_ = false;
  std::vector<const Node*> room_;
  std::span<const Node* const> kept_;
  std::span<const Node*> whole_;
  std::array<const Shape*, 64> recent_{};
};

}  // namespace caliq

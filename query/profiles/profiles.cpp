#include "query/profiles/profiles.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <deque>

#include "format/support/fill_in.hpp"
#include "query/expression/arithmetic.hpp"
#include "query/frame/frame.hpp"
#include "query/profiles/profile_columns.hpp"
#include "query/profiles/region_tree.hpp"

namespace caliq {
namespace {

constexpr std::string_view channel_name = "spot.channel";
constexpr std::int64_t most_profile_rows = 100'000'000;

/// The nodes of a record, outermost first in each reference.
std::vector<const Node*> nodes_in_order(const Shape& shape) {
  std::vector<const Node*> nodes;
  for (const Node* ref : shape.refs) {
    const std::vector<const Node*> levels = levels_of(ref);
    nodes.insert(nodes.end(), levels.begin(), levels.end());
  }
  return nodes;
}

class ProfileReader final : public Visit {
 public:
  ProfileReader(const Job& job, Profiles& profiles, const ProfileOptions& options)
      : Visit([this](Batch& batch) { add(batch); }),
        job_(job),
        profiles_(profiles),
        options_(options),
        regions_(profiles.regions),
        columns_(profiles, options.uses_native_names) {}

  void finish() override { columns_.finish(); }

 private:
  /// An immediate value, or that of a node.
  struct Source {
    const Attribute* attribute;
    std::size_t slot;
    Value value;
  };

  struct Description {
    RegionTree::Place place;
    std::optional<Source> rank;
    std::vector<Source> sources;
  };

  [[nodiscard]] bool is_wanted(const Attribute& attribute) const {
    if (attribute.is(property::hidden)) return false;
    if (attribute.type != Type::string)
      return is_number(attribute.type) || attribute.type == Type::boolean;
    const std::vector<std::string>& names = options_.text_attributes;
    return attribute.name.text() == channel_name ||
           std::ranges::contains(names, attribute.name.text());
  }

  Description describe(const Shape& shape) {
    const std::vector<Field> fields = fields_of(shape);
    if (context_text(fields, channel_name).value_or("regionprofile") != "regionprofile") return {};
    Description description{regions_.place(shape, fields), {}, {}};
    std::vector<Source>& sources = description.sources;
    const auto add = [&](const Source& source) {
      const Attribute& attribute = *source.attribute;
      if (!is_wanted(attribute) || !source.value) return;
      if (attribute.name.text() == "mpi.rank" && is_integer(attribute.type))
        return void(description.rank = source);
      const auto known = std::ranges::find_if(
          sources, [&](const Source& each) { return each.attribute->name == attribute.name; });
      if (known != sources.end()) return void(*known = source);
      sources.insert(attribute.name.text() == channel_name ? sources.begin() : sources.end(),
                     source);
    };
    for (const Node* node : nodes_in_order(shape))
      add({node->attribute, Lookup::no_slot, node->value});
    for (std::size_t slot = 0; slot < shape.columns.size(); ++slot)
      add({shape.columns[slot], slot, {shape.columns[slot]->type}});
    return description;
  }

  void add(Batch& batch) {
    std::ranges::sort(batch.segments,
                      [](const Segment& a, const Segment& b) { return a.first_row < b.first_row; });
    auto segment = batch.segments.begin();
    for (std::uint32_t index = 0; index < batch.runs.size(); ++index) {
      for (; segment != batch.segments.end() && segment->run == index; ++segment) add(*segment);
      if (batch.runs[index].ends) end_run(batch.runs[index].run);
    }
  }

  void add(const Segment& segment) {
    const Description*& known = by_shape_[segment.shape->id];
    if (known == nullptr) known = &descriptions_.emplace_back(describe(*segment.shape));
    if (known->place.region < 0) return;
    find_rows(segment, regions_.visit(known->place), known->rank);
    records_ += segment.size;
    for (const Source& source : known->sources) {
      const std::uint32_t column = columns_.open(*source.attribute, segment.size);
      const bool is_immediate = source.slot != Lookup::no_slot;
      for (std::size_t i = 0; i < segment.size; ++i) {
        if (is_immediate || i == 0 || rows_[i] != rows_[i - 1])
          columns_.add(column, rows_[i], value_of(source, segment, i), is_immediate);
      }
    }
  }

  static Value value_of(const Source& source, const Segment& segment, std::size_t index) {
    return source.slot == Lookup::no_slot
               ? source.value
               : Value{source.value.type, segment.columns[source.slot][index]};
  }

  void find_rows(const Segment& segment, std::int32_t region, const std::optional<Source>& rank) {
    rows_.resize(segment.size);
    std::int64_t previous = 0;
    for (std::size_t i = 0; i < segment.size; ++i) {
      const std::int64_t number =
          rank ? static_cast<std::int64_t>(std::clamp<__int128_t>(
                     value_of(*rank, segment, i).integer(), -1, most_profile_rows))
               : -1;
      rows_[i] = i > 0 && number == previous ? rows_[i - 1] : row_for(region, number);
      previous = number;
      last_rank_ = std::max(last_rank_, number);
    }
  }

  std::size_t row_for(std::int32_t region, std::int64_t rank) {
    const auto [entry, is_new] = rows_in_run_.try_emplace({region, rank}, profiles_.run.size());
    if (is_new) {
      profiles_.run.push_back(static_cast<std::int64_t>(profiles_.runs.size()));
      profiles_.region.push_back(region);
      profiles_.number.push_back(regions_.number(region));
      profiles_.rank.push_back(rank);
    }
    return entry->second;
  }

  void end_run(const Run& run) {
    if (rows_in_run_.empty()) {
      return job_.warn(
          fill_in("{}: no record is inside a region, so the run is left out", run.file.text()));
    }
    const bool has_ranks = last_rank_ >= 0;
    const std::size_t first_empty = profiles_.run.size();
    const std::size_t first = first_empty - rows_in_run_.size();
    if ((last_rank_ + 1) * std::ssize(regions_.in_run()) >= most_profile_rows) {
      throw Error(std::string(run.file.text()),
                  fill_in("a row for each region and rank would pass the limit of {} rows",
                          most_profile_rows));
    }
    for (const std::int32_t region : regions_.in_run()) {
      for (std::int64_t rank = has_ranks ? 0 : -1; rank <= last_rank_; ++rank)
        row_for(region, rank);
    }
    if (!has_ranks) std::fill(profiles_.rank.begin() + first, profiles_.rank.end(), 0);
    profiles_.runs.push_back({valid_text(run.file.text()), columns_.end_run(records_, first_empty),
                              has_ranks, globals_of(run.globals)});
    regions_.end_run();
    rows_in_run_.clear();
    records_ = 0;
    last_rank_ = -1;
  }

  std::vector<std::pair<std::uint32_t, std::uint32_t>> globals_of(Record globals) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> entries;
    if (globals.shape == nullptr) return entries;
    const auto add = [&](const Attribute& attribute, Value value) {
      if (attribute.is(property::hidden)) return;
      std::string text = to_string(value);
      // So that it reads back as a double.
      if (value.type == Type::real && text.find_first_not_of("-0123456789") == std::string::npos)
        text += ".0";
      entries.emplace_back(columns_.text(attribute.name.text()), columns_.text(text));
    };
    for (const Node* node : nodes_in_order(*globals.shape)) add(*node->attribute, node->value);
    for (std::size_t slot = 0; slot < globals.shape->columns.size(); ++slot)
      add(*globals.shape->columns[slot], globals.value(slot));
    return entries;
  }

  const Job& job_;
  Profiles& profiles_;
  const ProfileOptions& options_;
  RegionTree regions_;
  ProfileColumns columns_;
  std::deque<Description> descriptions_;
  IdTable<const Description*> by_shape_;
  std::vector<std::size_t> rows_;  ///< of the records of a segment

  // Of the run that is being read.
  boost::unordered_flat_map<std::pair<std::int32_t, std::int64_t>, std::size_t> rows_in_run_;
  std::size_t records_ = 0;
  std::int64_t last_rank_ = -1;
};

}  // namespace

Profiles read_profiles(std::vector<Input> inputs, const ReadOptions& read,
                       const ProfileOptions& options) {
  Catalog catalog;
  Profiles profiles;
  const Job job = read.job(catalog);
  ProfileReader reader(job, profiles, options);
  ReadRequest request;
  request.all_columns = request.runs = true;
  read_inputs(job, std::move(inputs), request, reader, read);
  if (profiles.regions.empty()) throw Error("no input has a record inside a region");
  reader.finish();
  return profiles;
}

}  // namespace caliq

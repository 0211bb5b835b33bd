#include "format/text/row_groups.hpp"

#include <algorithm>

namespace caliq::text {

RowGroups::Group RowGroups::resolve(Catalog::Editor& editor, const Prefix& prefix,
                                    std::uint32_t size) {
  const bool has_same_columns = last_prefix_ != nullptr &&
                                last_prefix_->attributes.data() == prefix.attributes.data() &&
                                last_prefix_->attributes.size() == prefix.attributes.size();
  const Shape* model = has_same_columns ? groups_.items().back().sifted.shape : nullptr;
  last_prefix_ = &prefix;
  return {dictionary_.shape(editor, prefix.refs, prefix.attributes, model, arena_), size,
          prefix.has_escapes};
}

void RowGroups::bind(Catalog::Editor& editor, std::uint32_t end, std::uint64_t line) {
  if (end > bound_rows_) dictionary_.note_records();
  if (is_regrouping_) {
    while (bound_rows_ < end) bind_next_row(editor, line++);
    return;
  }
  while (groups_.size() < scan_.prefixes.size()) {
    const Prefix& prefix = *scan_.prefixes[groups_.size()];
    const std::size_t ahead = std::min(groups_.size() + 8, scan_.prefixes.size() - 1);
    __builtin_prefetch(&scan_.prefixes[ahead]->refs);
    __builtin_prefetch(&scan_.prefixes[ahead]->has_escapes);
    if (prefix.first_row >= end) break;
    dictionary_.set_place(
        {window_.offset_of(prefix.first_line), line + (prefix.first_row - bound_rows_)});
    groups_.add([&] { return resolve(editor, prefix, prefix.row_count); });
  }
  bound_rows_ = end;
}

void RowGroups::regroup() {
  last_prefix_ = nullptr;
  if (bound_rows_ == 0 || scan_.rows.empty()) return;
  if (!is_regrouping_) {
    for (const Row& row : scan_.rows.subspan(bound_rows_)) {
      if (row.prefix < groups_.size()) --groups_[row.prefix].size;
    }
    current_group_.resize(scan_.prefixes.size());
  }
  is_regrouping_ = true;
  first_current_group_ = static_cast<std::uint32_t>(groups_.size());
}

void RowGroups::bind_next_row(Catalog::Editor& editor, std::uint64_t line) {
  Row& row = scan_.rows[bound_rows_++];
  std::uint32_t& group = current_group_[row.prefix];
  if (group < first_current_group_) {
    const std::string_view before(window_.begin, row.data_begin);
    dictionary_.set_place({window_.offset + (before.rfind('\n') + 1), line});
    group = static_cast<std::uint32_t>(groups_.size());
    groups_.add([&] { return resolve(editor, *scan_.prefixes[row.prefix], 0); });
  }
  row.prefix = group;
  ++groups_[group].size;
}

std::vector<RowGroups::Part> RowGroups::parts(Catalog& catalog, Demand& demand,
                                              std::uint32_t first_row,
                                              std::optional<const Node*> inherited) {
  std::vector<Part> parts;
  const auto part_for = [&](const Shape& shape, bool is_wanted) {
    std::uint32_t& index = demand.note_on(shape);
    if (index >= parts.size() || parts[index].shape != &shape) {
      index = static_cast<std::uint32_t>(parts.size());
      parts.push_back({&shape, is_wanted || demand.may_match(shape, {}, *inherited)});
    }
    return index;
  };
  parts.reserve(groups_.size());
  auto* part_of = arena_.allocate<std::uint32_t>(groups_.size());
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    const SiftedShape& sifted = groups_[index].sifted;
    part_of[index] = sifted.is_prunable ? part_for(*sifted.shape, !inherited) : 0;
  }
  {
    ShapeCompleter complete(
        catalog, arena_,
        demand.takes_transient_shapes && is_crowded(groups_.size(), scan_.row_count));
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const Group& group = groups_[index];
      std::uint32_t& part = part_of[index];
      if (!group.sifted.whole_refs.empty() &&
          (!group.sifted.is_prunable || parts[part].is_wanted)) {
        const Shape& shape = complete(group.sifted);
        if (shape.id == transient_id) {
          part = static_cast<std::uint32_t>(parts.size());
          parts.emplace_back(&shape, true, group.has_escapes, group.size);
          continue;
        }
        part = part_for(shape, true);
      }
      parts[part].size += group.size;
      if (group.has_escapes) parts[part].has_escapes = true;
    }
  }

  auto* sorted = arena_.allocate<std::uint32_t>(scan_.rows.size());
  auto* ends = arena_.allocate<std::uint32_t*>(parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part)
    parts[part].rows = ends[part] = std::exchange(sorted, sorted + parts[part].size);
  for (const Row& row : scan_.rows) *ends[part_of[row.prefix]]++ = first_row++;
  return parts;
}

}  // namespace caliq::text

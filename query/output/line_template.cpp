#include "query/output/line_template.hpp"

#include <algorithm>

#include "format/support/hash.hpp"

namespace caliq {
namespace {

void write_text(std::string_view text, const CellStyle& style, Buffer& out) {
  Arena arena(text.size() + 16);
  style.write(out, {Type::string, store_text(arena, text)}, style);
}

}  // namespace

void LineTemplate::add_field(const Field& field, const CellStyle& style) {
  if (field.is_immediate()) return add_cell(field, style);
  if (nodes_.empty()) {
    Buffer text;
    write_text(field.text(), style, text);
    return add_text(text.view());
  }
  Gap& gap = cells_.emplace_back(Gap{text_.size(), Lookup::no_slot, Type::none, style});
  for (const Node* level : field.levels) {
    const auto place = std::ranges::find(nodes_, level) - nodes_.begin();
    gap.levels.push_back(static_cast<std::uint8_t>(place));
  }
  const auto [first, last] = std::ranges::minmax_element(gap.levels);
  if (*last < *first + nodes_[*first]->depth) gap.innermost = *first;
}

void LineTemplate::print_levels(const Gap& gap, std::span<const Node* const> nodes, Buffer& out) {
  if (const Value value = nodes[gap.levels.front()]->value; value && gap.levels.size() == 1)
    return gap.style.write(out, value, gap.style);
  const std::size_t start = out.size();
  for (const std::uint8_t place : gap.levels) {
    const Value level = nodes[place]->value;
    is_text(level.type) ? out.append(level.text()) : out.append(to_string(level));
    out.append('/');
  }
  const std::string_view joined = out.view().substr(start, out.size() - start - 1);
  out.truncate(start);
  write_text(joined, gap.style, out);
}

void LineTemplate::print(const Cell* cells, std::span<const Node* const> nodes, RecentTexts& recent,
                         Buffer& out) const {
  constexpr std::size_t longest_kept = 4096;
  std::size_t done = 0;
  for (const Gap& gap : cells_) {
    const std::string_view fixed(text_.data() + done, gap.offset - done);
    done = gap.offset;
    const Node* node = gap.innermost ? nodes[*gap.innermost] : nullptr;
    if (node == nullptr || !node->value) {
      out.append(fixed);
      gap.levels.empty() ? gap.style.write(out, {gap.type, cells[gap.slot]}, gap.style)
                         : print_levels(gap, nodes, out);
      continue;
    }
    const Cell key = gap.levels.size() == 1 ? node->value.cell : node->id;
    Printed& printed = recent[mix(mix(hash_seed, &gap), key) % recent.size()];
    if (printed.key == key && printed.gap == &gap) {
      out.append(printed.text);
      continue;
    }
    const std::size_t start = out.size();
    out.append(fixed);
    print_levels(gap, nodes, out);
    if (out.size() - start > longest_kept) continue;
    printed.text = out.view().substr(start);
    printed.gap = &gap;
    printed.key = key;
  }
  out.append({text_.data() + done, text_.size() - done});
}

}  // namespace caliq

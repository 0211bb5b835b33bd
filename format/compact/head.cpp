#include "format/compact/head.hpp"

#include "format/limits.hpp"

namespace caliq::compact {

Head::Head(std::string_view content, std::uint32_t body_size) {
  WireReader in(content);
  nodes = NodeTable(in, builtin_nodes);
  parse_shapes(in);
  global_attributes.resize(in.count(nodes.end_id(), "the number of global attributes"));
  for (std::uint32_t& id : global_attributes) id = in.below(nodes.end_id(), "an attribute");

  std::uint64_t body_offset = 0;
  runs = Section::parse(in, body_offset);
  if (!layout.is_sorted_by_shape()) {
    order = StreamHeader::parse(in, layout.rows, body_offset);
    if (!order->prediction.is_none()) malformed("the order has a prediction");
  }
  parse_columns(in, body_offset);
  if (body_offset != body_size || !in.rest().empty())
    malformed("its parts do not add up to its size");

  const auto in_body = [](const Section& section) {
    return section.stored_size > 0 ? section.size : 0;
  };
  expanded_size = content.size() + in_body(runs);
  for (const ColumnEntry& column : columns) expanded_size += in_body(column.texts);
  if (expanded_size > most_bytes) malformed("it is larger than the limit");
}

void Head::parse_shapes(WireReader& in) {
  std::uint32_t entries = 0;
  const auto entry_count = [&] {
    const std::uint32_t count =
        in.count(std::min<std::size_t>(limits::entries_per_record, 2 * most_cells - entries),
                 "a list's length");
    entries += count;
    return count;
  };
  layout.lists.resize(in.count(most_rows, "the number of lists"));
  for (std::vector<std::uint32_t>& list : layout.lists) {
    list.resize(entry_count());
    for (std::uint32_t& id : list) id = in.below(nodes.end_id(), "an attribute");
  }
  layout.shapes.resize(in.count(most_rows, "the number of shapes"));
  for (Layout::ShapeEntry& shape : layout.shapes)
    shape.list = in.below(layout.lists.size(), "a list");
  for (Layout::ShapeEntry& shape : layout.shapes)
    shape.size = in.below(most_rows, "a shape's size") + 1;
  std::uint32_t next_row = 0;
  std::uint32_t earlier_rows = 0;
  for (Layout::ShapeEntry& shape : layout.shapes) {
    shape.first_row = next_row + in.at_most(earlier_rows - next_row, "a shape's first row");
    next_row = shape.first_row + 1;
    earlier_rows = std::min(earlier_rows + shape.size, 2 * most_rows);
  }
  // Each reference is relative to the one in the same place of the shape before.
  std::vector<std::uint64_t> last;
  for (std::size_t shape = 0; shape < layout.shapes.size(); ++shape) {
    const std::uint32_t count = entry_count();
    last.resize(std::max<std::size_t>(last.size(), count));
    for (std::uint32_t i = 0; i < count; ++i) {
      last[i] += unzigzag(in.varint());
      if (last[i] >= nodes.end_id()) malformed("a reference is out of range");
      refs.push_back(static_cast<std::uint32_t>(last[i]));
    }
    ref_ends.push_back(static_cast<std::uint32_t>(refs.size()));
  }
  layout.arrange();
}

void Head::parse_columns(WireReader& in, std::uint64_t& body_offset) {
  for (std::uint32_t index = 0; index < layout.columns.size(); ++index) {
    ColumnEntry& column = columns.emplace_back();
    const auto byte = in.fixed<std::uint8_t>();
    column.kind = static_cast<ColumnKind>(byte & ~has_range_flag);
    column.has_range = (byte & has_range_flag) != 0;
    if (column.kind > ColumnKind::texts || (column.has_range && column.kind == ColumnKind::texts))
      malformed("an encoding is unknown");
    if (column.has_range) {
      column.min = unzigzag(in.varint());
      column.max = unzigzag(in.varint());
    }
    if (column.kind == ColumnKind::texts) column.texts = Section::parse(in, body_offset);
    column.first_stream = static_cast<std::uint32_t>(streams.size());
    for (int i = column.kind == ColumnKind::decimals ? 2 : 1; i > 0; --i) {
      streams.push_back({StreamHeader::parse(in, layout.columns[index].size, body_offset), index});
    }
  }
  for (const auto& [header, column] : streams) {
    const auto source = header.prediction.source;
    if (source && (*source >= streams.size() || streams[*source].header.prediction.source))
      malformed("a source is invalid");
    if (header.prediction.previous == Prediction::Previous::record &&
        !layout.may_use_record_order(layout.columns[column])) {
      malformed("a sparse column is in record order");
    }
  }
}

}  // namespace caliq::compact

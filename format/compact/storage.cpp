#include "format/compact/storage.hpp"

#include "format/compact/decimals.hpp"
#include "format/support/fill_in.hpp"

namespace caliq::compact {
namespace {

std::string_view column_name(const StoredBlock& block, std::uint32_t column) {
  return attribute_of(block.nodes()[block.head().layout.columns[column].attribute]).name.text();
}

std::string describe(const StoredBlock& block, const StreamHeader& stream) {
  using Previous = Prediction::Previous;
  const auto& [previous, source] = stream.prediction;
  if (source) {
    const std::string_view other = column_name(block, block.head().streams[*source].column);
    const bool is_exact = stream.planes == 0;
    if (previous == Previous::none)
      return fill_in("{} {}", is_exact ? "copy of" : "difference from", other);
    return fill_in("{}running sum of {}", is_exact ? "" : "near the ", other);
  }
  if (previous == Previous::none) return stream.planes == 0 ? "constant" : "byte planes";
  return previous == Previous::stored ? "deltas within a context" : "deltas from record to record";
}

}  // namespace

void add_storage(const BlockHeader& header, const StoredBlock& block,
                 std::vector<Storage>& storage) {
  const Head& head = block.head();
  storage.push_back({"(heads)", "nodes, contexts and small sections", 0,
                     BlockHeader::size + header.head_size, head.layout.rows});
  if (head.runs.stored_size > 0)
    storage.push_back({"(runs)", "names and globals", 0, head.runs.stored_size});
  if (head.order)
    storage.push_back({"(order)", describe(block, *head.order), head.layout.rows,
                       head.order->section.stored_size});
  for (std::uint32_t index = 0; index < head.columns.size(); ++index) {
    const Head::ColumnEntry& column = head.columns[index];
    const StreamHeader& first = head.streams[column.first_stream].header;
    Storage use{std::string(column_name(block, index)), describe(block, first),
                head.layout.columns[index].size,
                std::uint64_t{first.section.stored_size} + column.texts.stored_size};
    if (column.kind == ColumnKind::texts) use.encoding.insert(0, "dictionary, ");
    if (column.kind == ColumnKind::decimals) {
      const StreamHeader& scales = head.streams[column.first_stream + 1].header;
      const bool is_raw =
          scales.prediction.is_none() && scales.planes == 0 && scales.base == raw_bits;
      use.encoding.insert(0, is_raw ? "raw bits, " : "decimal, ");
      use.bytes += scales.section.stored_size;
    }
    storage.push_back(std::move(use));
  }
}

}  // namespace caliq::compact

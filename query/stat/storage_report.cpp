#include "query/stat/storage_report.hpp"

#include <algorithm>
#include <vector>

#include "format/support/fill_in.hpp"
#include "query/output/display.hpp"

namespace caliq {

void StorageReport::add(std::span<const Storage> storage) {
  for (const Storage& use : storage) {
    const auto [entry, is_new] = totals_.try_emplace({use.part, use.encoding}, use);
    if (is_new) continue;
    entry->second.values += use.values;
    entry->second.bytes += use.bytes;
  }
}

std::string StorageReport::text() const {
  if (totals_.empty()) return "";
  std::vector<Storage> rows;
  Storage total{"Total", ""};
  std::size_t width = 8;
  for (const auto& [key, use] : totals_) {
    rows.push_back({printable(use.part), printable(use.encoding), use.values, use.bytes});
    width = std::max(width, display_width(rows.back().part));
    total.values += use.values;
    total.bytes += use.bytes;
  }
  std::ranges::stable_sort(rows,
                           [](const Storage& a, const Storage& b) { return a.bytes > b.bytes; });
  rows.push_back(total);

  std::string text = fill_in(
      "\nCompact storage (ratio: 8 bytes a value, over the bytes stored)\n{:<{}} {:>11} {:>11} "
      "{:>6} {:>9}  Encoding\n",
      "Column", width, "Values", "Bytes", "Share", "Ratio");
  for (const Storage& row : rows) {
    const auto bytes = static_cast<double>(row.bytes);
    const bool has_ratio = row.values > 0 && row.bytes > 0;
    text += fill_in("{:<{}} {:>11} {:>11} {:>5.1f}% {:>9}  {}\n", row.part, width,
                    row.values > 0 ? std::to_string(row.values) : "",
                    row.bytes > 0 ? std::to_string(row.bytes) : "in heads",
                    100 * bytes / static_cast<double>(total.bytes),
                    has_ratio ? fill_in("{:.1f}", 8 * static_cast<double>(row.values) / bytes) : "",
                    row.encoding);
  }
  return text;
}

}  // namespace caliq

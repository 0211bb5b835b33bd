#include "test/support/to_compact.hpp"

#include "format/compact/compact_writer.hpp"
#include "format/compact/wire.hpp"
#include "query/query.hpp"

namespace caliq::test {

CompactFile to_compact(const std::string& text, std::size_t block_records, bool describes_early) {
  Catalog catalog;
  std::vector<Record> records;
  std::vector<RunEnd> ends;
  Visit collect([&](Batch& batch) {
    records.resize(batch.rows_before + batch.row_count);
    for (const Segment& segment : batch.segments) {
      for (std::size_t i = 0; i < segment.size; ++i) {
        std::vector<Cell> cells;
        for (std::size_t slot = 0; slot < segment.shape->columns.size(); ++slot)
          cells.push_back(segment.columns[slot][i]);
        records[batch.rows_before + segment.rows[i]] =
            catalog.edit().keep({segment.shape, cells.data()});
      }
    }
    for (const RunSpan& span : batch.runs) {
      if (span.ends) ends.push_back({batch.rows_before + span.end_row, span.run});
    }
  });
  ReadRequest request;
  request.all_columns = request.runs = true;
  const ReadOptions options;
  read_inputs({catalog, 1, options.warn}, {memory_input("source.cali", text)}, request, collect,
              options);

  CompactFile file;
  StringOutput output;
  compact::BlockWriter writer(output);
  compact::Block block;
  std::size_t position = 0;
  const auto write_block = [&](bool is_last) {
    compact::EncodedBlock encoded;
    compact::BlockEncoder().encode(block, encoded);
    writer.write(encoded, is_last);
    block.clear();
    file.block_ends.push_back(output.text.size());
    file.records_by_block.push_back(position);
  };
  for (const RunEnd& end : ends) {
    while (position < end.position) {
      position += block.add({&records[position], 1});
      if (position % block_records != 0) continue;
      if (describes_early) block.describe_run(end.run);
      write_block(false);
    }
    block.end_run(end.run);
  }
  write_block(true);
  file.bytes = std::move(output.text);
  return file;
}

std::string compact_with_head(const std::string& head, const std::string& body) {
  Buffer stored;
  compact::put_text(stored, head);
  Buffer file;
  compact::put_file_header(file);
  const compact::BlockHeader header{.flags = compact::BlockHeader::ends_file,
                                    .head_size = static_cast<std::uint32_t>(stored.size()),
                                    .body_size = static_cast<std::uint32_t>(body.size()),
                                    .head_checksum = compact::checksum(stored.view())};
  header.put(file);
  file.append(stored.view());
  return std::string(file.view()) + body;
}

}  // namespace caliq::test

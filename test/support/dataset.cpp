#include "test/support/dataset.hpp"

#include <algorithm>

#include "format/batch_reader.hpp"
#include "format/encodings.hpp"
#include "format/text/text_reader.hpp"

namespace caliq::test {
namespace {

std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '<';
    result += is_plain ? std::string(1, static_cast<char>(c)) : "<" + std::to_string(c) + ">";
  }
  return result + '"';
}

std::string describe(const std::vector<Entry>& entries) {
  std::string text;
  for (const auto& [attribute, bits, content] : entries) {
    text += " " + quoted(attribute.name) + (attribute.alias.empty() ? "" : quoted(attribute.alias));
    text += ":" + std::string(name_of(attribute.type)) + ":" + std::to_string(attribute.properties);
    text += "=" + (is_text(attribute.type) ? quoted(content) : std::to_string(bits));
  }
  return text;
}

Entry plain(const Attribute& attribute, Value value) {
  Entry entry{{std::string(attribute.name.text()), attribute.type, attribute.properties,
               std::string(attribute.alias.text())}};
  if (is_text(value.type)) {
    entry.text = value.text();
  } else {
    entry.bits = value.cell;
  }
  return entry;
}

std::vector<Entry> plain(const Node* node) {
  std::vector<Entry> chain;
  for (; node != nullptr; node = node->parent)
    chain.push_back(plain(*node->attribute, node->value));
  std::ranges::reverse(chain);
  return chain;
}

/// Leaves out the columns for which `cell_at` gives null.
PlainRecord plain(const Shape* shape, const std::function<const Cell*(std::size_t)>& cell_at) {
  PlainRecord record;
  if (shape == nullptr) return record;
  for (const Node* ref : shape->refs) record.refs.push_back(plain(ref));
  for (std::size_t slot = 0; slot < shape->columns.size(); ++slot) {
    const Attribute& attribute = *shape->columns[slot];
    if (const Cell* cell = cell_at(slot)) {
      record.values.push_back(plain(attribute, {attribute.type, *cell}));
    }
  }
  return record;
}

std::vector<PlainRecord> records_in(const Batch& batch) {
  std::vector<PlainRecord> records(batch.row_count);
  for (const Segment& segment : batch.segments) {
    for (std::uint32_t index = 0; index < segment.size; ++index) {
      records.at(segment.rows[index]) = plain(segment.shape, [&](std::size_t slot) {
        return segment.columns[slot] != nullptr ? segment.columns[slot] + index : nullptr;
      });
    }
  }
  return records;
}

}  // namespace

std::string describe(const PlainRecord& record) {
  std::string text;
  for (const auto& ref : record.refs) text += " [" + describe(ref) + " ]";
  return text + describe(record.values) + "\n";
}

std::string describe(const Dataset& data) {
  std::string text;
  for (const PlainRun& run : data) {
    for (const PlainRecord& record : run.records) text += "record" + describe(record);
    text += "globals" + describe(run.globals);
  }
  return text;
}

void for_each_record(std::unique_ptr<Reader> reader, Catalog& catalog, const ReadRequest& request,
                     const std::function<void(PlainRecord, PlainRecord)>& visit,
                     const std::function<void(PlainRecord)>& end_run) {
  BatchReader(std::move(reader), catalog, request).for_each([&](const Batch& batch) {
    std::vector<PlainRecord> records = records_in(batch);
    std::uint32_t row = 0;
    for (const RunSpan& span : batch.runs) {
      for (; row < span.end_row; ++row) {
        visit(std::move(records.at(row)), {{}, plain(span.inherited)});
      }
      const Record globals = span.run.globals;
      if (span.ends) {
        end_run(plain(globals.shape, [&](std::size_t slot) { return globals.cells + slot; }));
      }
    }
    if (row != batch.row_count) throw std::logic_error("a batch has rows that belong to no run");
  });
}

Dataset read_dataset(const std::string& bytes, std::size_t chunk_bytes) {
  Catalog catalog;
  ReadRequest request;
  request.all_columns = request.runs = request.verify = true;
  const Input input = memory_input("memory", bytes);
  auto reader =
      chunk_bytes == 0
          ? open_reader(input, catalog, request)
          : open_text_reader({input.name, open_bytes(input), catalog, request}, chunk_bytes);
  Dataset data;
  std::vector<PlainRecord> records;
  for_each_record(
      std::move(reader), catalog, request,
      [&](PlainRecord record, const PlainRecord&) { records.push_back(std::move(record)); },
      [&](PlainRecord globals) {
        data.push_back({std::exchange(records, {}), std::move(globals)});
      });
  if (!records.empty()) throw std::logic_error("the last run never ended");
  return data;
}

}  // namespace caliq::test

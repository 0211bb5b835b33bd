#pragma once

// What a file holds, as plain values that owe nothing to the code under test.

#include <string>
#include <vector>

#include "format/reader.hpp"

namespace caliq::test {

struct Definition {
  std::string name;
  Type type = Type::string;
  std::uint32_t properties = 0;
  std::string alias = {};
};

struct Entry {
  Definition attribute;
  Cell bits = 0;          ///< unless the type is text
  std::string text = {};  ///< if it is
};

struct PlainRecord {
  std::vector<std::vector<Entry>> refs;  ///< each from its root down
  std::vector<Entry> values;

  [[nodiscard]] bool empty() const { return refs.empty() && values.empty(); }
};

struct PlainRun {
  std::vector<PlainRecord> records;
  PlainRecord globals;
};

using Dataset = std::vector<PlainRun>;

/// A line for each record and each run's globals. Equal only for equal data, bit for bit.
std::string describe(const Dataset& data);
std::string describe(const PlainRecord& record);

/// Scans, binds and decodes each chunk in turn. Calls `visit` for each record, in order, with the
/// globals that it inherits, and `end_run` after the last record of each run.
void for_each_record(std::unique_ptr<Reader> reader, Catalog& catalog, const ReadRequest& request,
                     const std::function<void(PlainRecord record, PlainRecord inherited)>& visit,
                     const std::function<void(PlainRecord globals)>& end_run);

/// Everything in a file of any encoding; if `chunk_bytes` is given, in a text file that is cut into
/// chunks of that size.
Dataset read_dataset(const std::string& bytes, std::size_t chunk_bytes = 0);

}  // namespace caliq::test

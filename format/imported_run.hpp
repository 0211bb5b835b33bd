#pragma once

#include <string>
#include <vector>

#include "format/reader.hpp"

namespace caliq {

/// An item of another tool's metadata.
struct Metadatum {
  std::string name;
  std::string text;
  bool may_be_number = true;
};

/// The names that imported records share with Caliper's, so that one query serves both.
struct ImportedAttributes {
  explicit ImportedAttributes(Catalog::Editor& editor);

  const Attribute& region;
  const Attribute& time;  ///< exclusive seconds
  const Attribute& count;
};

/// The chain `parent` and one more item that describes records, under an attribute of the first
/// type that holds it. An item that the job ignores is left off, so that ranks and threads share
/// their shapes.
const Node* with_detail(Catalog::Editor& editor, const ReadRequest& request, const Node* parent,
                        const Metadatum& item);

/// Adds `starttime.sec` and `starttime.nsec`, as Caliper records them.
void add_start_time(std::vector<Metadatum>& metadata, std::int64_t nanoseconds);

/// A chunk's records between `bind` and `decode`. Their cells must live as long as the batch.
struct ImportedRows {
  std::vector<Record> records;
  std::uint32_t first_row = 0;

  /// Call it from `decode`.
  void add_to(Batch& batch) const;
};

/// One run of another tool's making, on its way into batches. Call it from `bind`.
class ImportedRun {
 public:
  /// Of the items with one name, the first becomes a global.
  ImportedRun(Catalog::Editor& editor, const ReadRequest& request, const std::string& path,
              std::vector<Metadatum> metadata);

  /// Claims the batch's next rows for the run's next records.
  ImportedRows claim(Batch& batch, std::vector<Record> records, bool is_last);

 private:
  void list_definitions(Batch& batch, const Shape& shape);

  const ReadRequest& request_;
  Run run_;
  const Node* inherited_;
  IdTable<std::uint8_t> is_listed_;
};

}  // namespace caliq

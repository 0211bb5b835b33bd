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

/// A node for `text`, under an attribute of the first type that holds it.
const Node* typed_node(Catalog::Editor& editor, const Node* parent, const Metadatum& item,
                       std::uint32_t properties);

/// Adds `starttime.sec` and `starttime.nsec`, as Caliper records them.
void add_start_time(std::vector<Metadatum>& metadata, std::int64_t nanoseconds);

/// One run of another tool's making, on its way into batches. Call it from `bind`.
class ImportedRun {
 public:
  /// Of the items with one name, the first becomes a global.
  ImportedRun(Catalog::Editor& editor, const ReadRequest& request, const std::string& path,
              std::vector<Metadatum> metadata);

  /// Adds the run's next records, whose cells must live as long as the batch.
  void append(Batch& batch, std::span<const Record> records, bool is_last);

 private:
  void list_definitions(Batch& batch, const Shape& shape);

  const ReadRequest& request_;
  Run run_;
  const Node* inherited_;
  IdTable<std::uint8_t> is_listed_;
};

}  // namespace caliq

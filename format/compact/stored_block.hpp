#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/compact/block.hpp"
#include "format/compact/framing.hpp"
#include "format/compact/head.hpp"
#include "format/source.hpp"

namespace caliq::compact {

/// "FILE: byte OFFSET", for messages.
std::string location(const std::string& name, std::uint64_t offset);

/// An Error for bytes that are not what was written.
Error damage(const std::string& name, std::uint64_t offset, std::string_view what);

/// A block in its file. Only the head is read at first; each section is read, checked and decoded
/// when it is first asked for. Methods throw an Error with the file and an offset.
class StoredBlock {
 public:
  /// Everything that it gives out lives in `arena`.
  StoredBlock(const std::string& name, Bytes& bytes, std::uint64_t offset,
              const BlockHeader& header, Arena& arena);

  [[nodiscard]] const Head& head() const { return head_; }

  /// Checks the checksum of every section.
  void verify();

  /// Resolves the nodes; `nodes()` and `runs()` need this.
  void bind(const Source& source, Catalog::Editor& editor);
  [[nodiscard]] const std::vector<SiftedNode>& nodes() const { return nodes_; }
  std::vector<Block::Piece> runs(Catalog::Editor& editor);

  /// Where `load_order` will put the row numbers of the records, one shape after another.
  const std::uint32_t* number_rows_from(std::uint32_t first_row);

  // After `bind` and `number_rows_from`.
  const Cell* column(std::uint32_t index);
  Sequence load_order();

  /// Runs `step`, and gives an Error without a location that of the block.
  template <class Step>
  auto located(const Step& step) const {
    try {
      return step();
    } catch (const Error& error) {
      throw error.at(location(name_, offset_));
    }
  }

 private:
  std::string_view read(std::uint64_t offset, std::size_t size);
  std::string_view stored_bytes(const Section& section);
  std::string_view content(const Section& section);
  const Stream& stream(std::uint32_t index);
  const Cell* decode_column(std::uint32_t index);
  const Cell* decode_texts(const Section& section, std::span<const Cell> indexes);
  void decode_order();

  const std::string& name_;
  Bytes& bytes_;
  std::uint64_t offset_;
  std::uint64_t body_offset_;
  Arena& arena_;
  std::optional<std::string_view> body_;  ///< if the input cannot be read again later
  Head head_;
  std::optional<NodeSieve> sieve_;
  std::vector<SiftedNode> nodes_;
  std::vector<Stream> streams_;       ///< without a column until it is decoded
  std::vector<const Cell*> columns_;  ///< likewise null
  std::uint64_t text_bytes_ = 0;      ///< as if no two records shared any
  Sequence sequence_;
  std::uint32_t first_row_ = 0;
  std::uint32_t* rows_ = nullptr;
};

}  // namespace caliq::compact

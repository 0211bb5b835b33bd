#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/compact/framing.hpp"
#include "format/io/bytes.hpp"

namespace caliq::compact {

/// Walks from block header to block header, over files that may be concatenated, cut or damaged.
class BlockFinder {
 public:
  /// What comes next: a block of records, or else the end of the input.
  struct Found {
    std::uint64_t offset = 0;
    std::optional<BlockHeader> header;
    bool starts_file = false;  ///< it is the first block of a file, or the input has ended
    bool follows_damage = false;
    std::uint64_t damage_offset = 0;
    bool is_file_unknown = false;  ///< the damage may have hidden the end of one file
    bool precedes_text = false;    ///< the compact data ends at `offset`, but not the input
    std::vector<std::string> warnings;
  };

  /// If it `salvages`, damage is skipped, and only blocks that are intact throughout are found.
  BlockFinder(const std::string& name, Bytes& bytes, bool salvages)
      : name_(&name), bytes_(&bytes), salvages_(salvages) {}

  /// Throws an Error for damage, and for a newer version.
  Found next();

  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  [[nodiscard]] bool is_intact(const BlockHeader& header) const;
  void skip_damage(Found& found);
  [[nodiscard]] std::uint64_t find_next_header(std::uint64_t from) const;
  void reach_end(Found& found, std::string_view rest, bool is_in_block) const;
  void warn_of_cut(Found& found) const;

  const std::string* name_;
  Bytes* bytes_;
  bool salvages_;
  std::uint64_t offset_ = 0;
  bool is_inside_file_ = false;
};

}  // namespace caliq::compact

#include "format/compact/block_finder.hpp"

#include <array>

#include "format/compact/stored_block.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/text.hpp"

namespace caliq::compact {
namespace {

/// Whether `bytes`, which are all that is left, could be the start of a header.
bool is_cut_header(std::string_view bytes) {
  const auto may_start = [&](std::string_view start, std::size_t size) {
    return bytes.size() < size && start.starts_with(bytes.substr(0, start.size()));
  };
  return may_start(magic, file_header_size) || may_start(BlockHeader::marker, BlockHeader::size);
}

void require_known_version(unsigned stated, const std::string& name, std::uint64_t offset) {
  if (stated <= version) return;
  throw Error(location(name, offset),
              fill_in("this is version {} of the compact format, and this caliq reads up to "
                      "version {}; a newer caliq can read it",
                      stated, version));
}

void require_bounded_size(const BlockHeader& header, const std::string& name,
                          std::uint64_t offset) {
  if (header.block_size() <= std::uint64_t{2} * most_bytes) return;
  throw Error(location(name, offset),
              fill_in("a block is larger than the limit of {} MiB", 2 * most_bytes >> 20));
}

}  // namespace

BlockFinder::Found BlockFinder::next() {
  Found found;
  for (;;) {
    found.offset = offset_;
    std::array<char, BlockHeader::size> buffer{};
    const std::string_view bytes(buffer.data(), bytes_->read(offset_, buffer));
    if (const auto stated = parse_file_header(bytes)) {
      require_known_version(*stated, *name_, offset_);
      if (is_inside_file_ && !found.follows_damage) warn_of_cut(found);
      is_inside_file_ = found.starts_file = true;
      found.is_file_unknown = found.follows_damage;
      offset_ += file_header_size;
      continue;
    }
    // Not at the start, which was taken for compact, and so would be again.
    if (offset_ > 0 && without_byte_order_mark(bytes).starts_with("__rec=")) {
      if (is_inside_file_) warn_of_cut(found);
      found.precedes_text = found.starts_file = true;
      return found;
    }
    const auto header = BlockHeader::parse(bytes);
    if (header) require_bounded_size(*header, *name_, offset_);
    const bool is_whole =
        header && bytes_->available(offset_, header->block_size()) == header->block_size();
    const bool is_cut = header ? !is_whole && !salvages_ : is_cut_header(bytes);
    if (is_cut) {
      reach_end(found, bytes, header.has_value());
      found.starts_file = true;
      return found;
    }
    if (!is_whole || (!is_inside_file_ && !found.follows_damage) ||
        (salvages_ && !is_intact(*header))) {
      skip_damage(found);
      continue;
    }
    offset_ += header->block_size();
    is_inside_file_ = (header->flags & BlockHeader::ends_file) == 0;
    if (header->kind >= BlockHeader::first_optional_kind) continue;
    if (header->kind != BlockHeader::records_kind) {
      throw Error(location(*name_, found.offset),
                  fill_in("blocks of kind {} need a newer caliq", header->kind));
    }
    found.header = header;
    return found;
  }
}

void BlockFinder::reach_end(Found& found, std::string_view rest, bool is_in_block) const {
  if (is_in_block && bytes_->available(find_next_header(offset_ + 1), 1) > 0)
    throw damage(*name_, offset_, "a block is cut short, and more follows it");
  const bool ends_well =
      rest.empty() && (!is_inside_file_ || found.follows_damage) && !bytes_->was_cut();
  if (!ends_well) warn_of_cut(found);
}

bool BlockFinder::is_intact(const BlockHeader& header) const {
  try {
    Arena arena;
    if (header.kind == BlockHeader::records_kind)
      StoredBlock(*name_, *bytes_, offset_, header, arena).verify();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void BlockFinder::skip_damage(Found& found) {
  if (!salvages_) {
    throw damage(*name_, offset_,
                 is_inside_file_ ? "a block's header is damaged" : "a file's header is damaged");
  }
  if (!std::exchange(found.follows_damage, true)) found.damage_offset = offset_;
  found.starts_file |= !is_inside_file_;
  offset_ = find_next_header(offset_ + 1);
}

/// Or the end of the input. A block that was cut may have another file inside its stated size.
std::uint64_t BlockFinder::find_next_header(std::uint64_t from) const {
  constexpr std::size_t stride = 64 << 10;
  std::vector<char> buffer(stride + BlockHeader::size);
  for (;; from += stride) {
    const std::string_view bytes(buffer.data(), bytes_->read(from, buffer));
    for (std::size_t at = 0; at < std::min(bytes.size(), stride); ++at) {
      if (BlockHeader::parse(bytes.substr(at)) || parse_file_header(bytes.substr(at)))
        return from + at;
    }
    if (bytes.size() <= stride) return from + bytes.size();
  }
}

void BlockFinder::warn_of_cut(Found& found) const {
  found.warnings.push_back(
      fill_in("{}: the file is cut short; the blocks before are whole, and are used",
              location(*name_, offset_)));
}

}  // namespace caliq::compact

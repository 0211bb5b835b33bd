#include "format/compact/framing.hpp"

#include "format/compact/wire.hpp"

namespace caliq::compact {

bool looks_compact(std::string_view first_bytes) {
  if (first_bytes.size() < magic.size())
    return !first_bytes.empty() && magic.starts_with(first_bytes);
  std::size_t differences = 0;
  for (std::size_t i = 0; i < magic.size(); ++i) differences += first_bytes[i] != magic[i] ? 1 : 0;
  return differences <= 1;
}

void put_file_header(Buffer& out) {
  out.append(magic);
  put_fixed(out, version);
  put_fixed(out, static_cast<std::uint8_t>(~version));
}

std::optional<std::uint8_t> parse_file_header(std::string_view bytes) {
  if (bytes.size() < file_header_size || !bytes.starts_with(magic)) return std::nullopt;
  WireReader reader(bytes.substr(magic.size()));
  const auto stated = reader.fixed<std::uint8_t>();
  if (stated == 0 || (stated ^ reader.fixed<std::uint8_t>()) != 0xff) return std::nullopt;
  return stated;
}

void BlockHeader::put(Buffer& out) const {
  const std::size_t start = out.size();
  out.append(marker);
  put_fixed(out, kind);
  put_fixed(out, flags);
  put_fixed(out, head_size);
  put_fixed(out, body_size);
  put_fixed(out, first_record);
  put_fixed(out, first_run);
  put_fixed(out, head_checksum);
  put_fixed(out, checksum(out.view().substr(start)));
}

std::optional<BlockHeader> BlockHeader::parse(std::string_view bytes) {
  if (bytes.size() < size || !bytes.starts_with(marker)) return std::nullopt;
  WireReader reader(bytes.substr(marker.size()));
  const BlockHeader header{reader.fixed<std::uint8_t>(),  reader.fixed<std::uint8_t>(),
                           reader.fixed<std::uint32_t>(), reader.fixed<std::uint32_t>(),
                           reader.fixed<std::uint64_t>(), reader.fixed<std::uint32_t>(),
                           reader.fixed<std::uint32_t>()};
  if (reader.fixed<std::uint32_t>() != checksum(bytes.substr(0, size - 4))) return std::nullopt;
  return header;
}

}  // namespace caliq::compact

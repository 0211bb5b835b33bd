#include "format/reader.hpp"

#include <algorithm>
#include <array>

#include "format/compact/compact_reader.hpp"
#include "format/compact/framing.hpp"
#include "format/io/bytes.hpp"
#include "format/part_reader.hpp"
#include "format/tau/profile.hpp"
#include "format/tau/tau_reader.hpp"
#include "format/text/text_reader.hpp"
#include "format/trace_event/trace_event_reader.hpp"

namespace caliq {
namespace {

/// A lost page reads as zeros.
bool is_compact_past_header(Bytes& bytes) {
  std::array<char, compact::file_header_size + compact::BlockHeader::size> buffer{};
  const std::string_view start(buffer.data(), bytes.read(0, buffer));
  return start.starts_with('\0') || compact::BlockHeader::parse(start.substr(
                                        std::min(start.size(), compact::file_header_size)));
}

}  // namespace

std::span<const std::uint32_t> Demand::slots(const Shape& shape) {
  auto& slots = slots_[shape.columns_id];
  if (slots) return *slots;
  slots.emplace();
  for (std::uint32_t slot = 0; slot < shape.columns.size(); ++slot) {
    const Attribute& attribute = *shape.columns[slot];
    // A nested value is part of the path, which no name asks for.
    if (request_.all_columns || attribute.is(property::nested) ||
        attribute.is_meant_by(request_.columns)) {
      slots->push_back(slot);
    }
  }
  return *slots;
}

std::unique_ptr<Reader> open_reader(const Input& input, Catalog& catalog,
                                    const ReadRequest& request) {
  if (input.part != InputPart()) return open_part(input, catalog, request);
  if (input.is_directory) return open_tau_directory(input.name, request);
  std::unique_ptr<Bytes> bytes = open_bytes(input);
  std::array<char, compact::file_header_size> buffer{};
  const std::string_view first(buffer.data(), bytes->read(0, buffer));
  if (compact::looks_compact(first) || (request.salvage && is_compact_past_header(*bytes)))
    return open_compact_reader({input.name, std::move(bytes), catalog, request});
  if (!first.starts_with("__rec")) {
    std::array<char, 256> more{};
    const std::string_view start(more.data(), bytes->read(0, more));
    if (looks_like_json(start))
      return open_trace_event_reader(input.name, std::move(bytes), request);
    if (tau::looks_like_profile(start)) return open_tau_file(input.name, std::move(bytes), request);
  }
  return open_text_reader({input.name, std::move(bytes), catalog, request});
}

}  // namespace caliq

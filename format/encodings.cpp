#include "format/encodings.hpp"

#include <algorithm>
#include <array>
#include <caliq/error.hpp>
#include "format/compact/compact_reader.hpp"
#include "format/compact/framing.hpp"
#include "format/io/directory.hpp"
#include "format/part_reader.hpp"
#include "format/tau/profile.hpp"
#include "format/tau/tau_reader.hpp"
#include "format/text/text_reader.hpp"
#include "format/trace_event/trace_event_reader.hpp"

namespace caliq {
namespace {

struct InputEncoding {
  std::array<std::string_view, 2> suffixes;  ///< by which a file in a directory is taken
  bool (*recognises)(std::string_view first_bytes);
  std::unique_ptr<Reader> (*open)(Source source);
  std::string_view shared_suffix = {};  ///< that other files have too, so that `claims` decides
  bool (*claims)(const std::string& path) = nullptr;
};

/// The first that recognises an input reads it. The last takes the rest, and says what is wrong.
constexpr std::array encodings{
    InputEncoding{{".cali"}, compact::looks_compact, open_compact_reader},
    InputEncoding{{".pfw", ".trace.json"},
                  looks_like_json,
                  [](Source source) {
                    return open_trace_event_reader(std::move(source.name), std::move(source.bytes),
                                                   source.request);
                  },
                  ".json",
                  holds_trace_events},
    InputEncoding{{},
                  tau::looks_like_profile,
                  [](Source source) {
                    return open_tau_file(source.name, std::move(source.bytes), source.request);
                  }},
    InputEncoding{{".cali"},
                  [](std::string_view) { return true; },
                  [](Source source) { return open_text_reader(std::move(source)); }},
};

bool is_data_file(const std::string& path) {
  const std::string_view name = without_compression(path);
  return std::ranges::any_of(encodings, [&](const InputEncoding& encoding) {
    for (const std::string_view suffix : encoding.suffixes) {
      if (!suffix.empty() && name.ends_with(suffix)) return true;
    }
    return encoding.claims != nullptr && name.ends_with(encoding.shared_suffix) &&
           encoding.claims(path);
  });
}

/// A lost page reads as zeros.
bool is_compact_past_header(std::string_view start) {
  return start.starts_with('\0') ||
         compact::BlockHeader::parse(start.substr(std::min(start.size(), compact::file_header_size),
                                                  compact::BlockHeader::size));
}

}  // namespace

std::unique_ptr<Reader> open_reader(const Input& input, Catalog& catalog,
                                    const ReadRequest& request, bool is_brief) {
  if (input.part != InputPart()) return open_part(input, catalog, request);
  if (input.is_directory) return open_tau_directory(input.name, request);
  return open_reader({input.name, open_bytes(input), catalog, request, {}, is_brief});
}

std::unique_ptr<Reader> open_reader(Source source) {
  std::array<char, 256> buffer{};
  const std::string_view start(buffer.data(), source.bytes->read(0, buffer));
  if (source.request.salvage && is_compact_past_header(start))
    return open_compact_reader(std::move(source));
  const auto recognises = [&](const InputEncoding& encoding) { return encoding.recognises(start); };
  return std::ranges::find_if(encodings, recognises)->open(std::move(source));
}

std::string_view without_data_suffix(std::string_view name) {
  name = without_compression(name);
  for (const InputEncoding& encoding : encodings) {
    for (const auto suffix : {encoding.suffixes[0], encoding.suffixes[1], encoding.shared_suffix}) {
      if (!suffix.empty() && name.ends_with(suffix))
        return name.substr(0, name.size() - suffix.size());
    }
  }
  return name;
}

std::vector<std::string> data_files_under(const std::string& directory) {
  std::vector<std::string> files = files_under(directory, is_data_file);
  if (files.empty())
    throw Error(directory, "no .cali files, traces or TAU profiles are in this directory");
  return files;
}

}  // namespace caliq

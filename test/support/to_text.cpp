#include <array>
#include <cstdio>
#include <map>

#include "test/support/random_data.hpp"

namespace caliq::test {
namespace {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\,=\n\r").contains(c)) result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result;
}

std::string spelled(const Entry& entry) {
  constexpr std::array type_names{"usr", "int", "uint", "string", "addr", "double", "bool", "type"};
  const auto printed = [](const char* format, auto number) {
    std::array<char, 40> text{};
    return std::string(text.data(), std::snprintf(text.data(), text.size(), format, number));
  };
  switch (entry.attribute.type) {
    case Type::int64: return std::to_string(static_cast<std::int64_t>(entry.bits));
    case Type::uint64: return std::to_string(entry.bits);
    case Type::address: return printed("%jx", std::uintmax_t{entry.bits});
    case Type::real: return printed("%.17g", std::bit_cast<double>(entry.bits));
    case Type::boolean: return entry.bits != 0 ? "true" : "false";
    case Type::type: return type_names.at(entry.bits);
    default: return escaped(entry.text);
  }
}

class Speller {
 public:
  Speller(Random& random, const TextStyle& style) : random_(random), style_(style) {}

  std::string run(const PlainRun& run) {
    if (style_.restarts_ids) ids_.clear();
    for (const PlainRecord& record : run.records) add_record("__rec=ctx", record);
    add_record("__rec=globals", run.globals);
    // The first line stays, since a reader knows a new file by an id that it has seen before.
    for (std::size_t from = lines_.size() - 2; style_.defines_late && from > 0; --from) {
      const std::size_t to = from + random_.below(lines_.size() - 1 - from);
      if (!lines_[from].starts_with("__rec=node")) continue;
      for (std::size_t at = from; at < to; ++at) std::swap(lines_[at], lines_[at + 1]);
    }
    std::string text;
    const char* line_end = style_.has_crlf ? "\r\n" : "\n";
    for (const std::string& line : std::exchange(lines_, {})) {
      text += line + line_end;
      if (style_.has_blank_lines && random_.one_in(4)) text += line_end;
    }
    return text;
  }

 private:
  std::string node(const std::string& attribute, const std::string& data,
                   const std::string& parent) {
    const std::string fields =
        ",attr=" + attribute + ",data=" + data + (parent.empty() ? "" : ",parent=" + parent);
    const std::size_t step = style_.has_sparse_ids ? 1'000'003 : 1;
    const auto [entry, is_new] = ids_.try_emplace(fields, std::to_string(12 + step * ids_.size()));
    if (is_new) lines_.push_back("__rec=node,id=" + entry->second + fields);
    return entry->second;
  }

  std::string attribute(const Definition& definition) {
    std::string parent = std::to_string(static_cast<int>(definition.type));
    if (!definition.alias.empty()) {
      parent = node(attribute({"attribute.alias", Type::string, property::skip_events}),
                    escaped(definition.alias), parent);
    }
    return node("8", escaped(definition.name),
                node("10", std::to_string(definition.properties), parent));
  }

  void add_record(const char* kind, const PlainRecord& record) {
    // A file that began with a record would be read with the ids of the file before it.
    if (ids_.empty()) attribute({"unused"});
    std::string refs;
    for (const auto& chain : record.refs) {
      std::string id;
      for (const Entry& entry : chain) id = node(attribute(entry.attribute), spelled(entry), id);
      refs += "=" + id;
    }
    std::string attributes;
    std::string data;
    for (const Entry& entry : record.values) {
      attributes += "=" + attribute(entry.attribute);
      data += "=" + spelled(entry);
    }
    lines_.push_back(kind + (refs.empty() ? "" : ",ref" + refs) +
                     (attributes.empty() ? "" : ",attr" + attributes + ",data" + data));
  }

  Random& random_;
  TextStyle style_;
  std::map<std::string, std::string> ids_;  ///< by the fields of a node's line
  std::vector<std::string> lines_;
};

}  // namespace

std::string to_text(const Dataset& data, Random& random, const TextStyle& style) {
  Speller speller(random, style);
  std::string text;
  for (const PlainRun& run : data) text += speller.run(run);
  return text;
}

}  // namespace caliq::test

#include "format/text/line.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cstring>

#include "format/limits.hpp"
#include "format/support/byte_mask.hpp"
#include "format/support/fill_in.hpp"
#include "format/support/hot_loop.hpp"

namespace caliq::text {
namespace {

/// The LF, if only blanks come before it; else null.
const char* line_end_after_blanks(const char* at) {
  while (*at == ' ' || *at == '\t' || *at == '\r') ++at;
  return *at == '\n' ? at : nullptr;
}

std::size_t count_values(const NodeLine& line) {
  const std::string_view data = line.data;
  if (!line.is_escaped) return 1 + count_matches<'='>(data.data(), data.size());
  std::size_t count = 1;
  for (std::size_t i = 0; i < data.size(); i += data[i] == '\\' ? 2 : 1)
    count += data[i] == '=' ? 1 : 0;
  return count;
}

char unescaped(char c) {
  return c == 'n' ? '\n' : c;
}

}  // namespace

class LineParser {
 public:
  LineParser(const char* begin, Line& line) : at_(begin), line_(line) {}

  void parse() {
    while (skip("\xef\xbb\xbf")) {
      // A byte-order mark starts any line where files were concatenated.
    }
    if (skip("__rec=node")) {
      line_.kind = Line::Kind::node;
      node_fields();
    } else if (skip("__rec=ctx")) {
      line_.kind = Line::Kind::record;
      record_fields();
    } else if (skip("__rec=globals")) {
      line_.kind = Line::Kind::globals;
      record_fields();
    } else {
      line_.kind = Line::Kind::blank;
      finish("a line that starts with __rec=node, __rec=ctx or __rec=globals");
    }
  }

 private:
  template <std::size_t Size>
  bool skip(const char (&word)[Size]) {
    if (std::memcmp(at_, static_cast<const char*>(word), Size - 1) != 0) return false;
    at_ += Size - 1;
    return true;
  }

  [[noreturn, gnu::noinline]] void expected(std::string_view what) const {
    const std::string_view rest(at_, static_cast<std::size_t>(find_first<'\n'>(at_) - at_));
    throw Error(fill_in("expected {}, found {}", what,
                        rest.empty() ? "the end of the line" : excerpt(rest)));
  }

  void finish(std::string_view otherwise) {
    line_.end = line_end_after_blanks(at_);
    if (line_.end == nullptr) expected(otherwise);
  }

  std::uint64_t id() {
    constexpr int most_digits = 19;
    const char* end = at_;
    std::uint64_t value = 0;
    for (std::uint64_t digit = 0;
         (digit = std::uint64_t{static_cast<unsigned char>(*end)} - '0') < 10; ++end)
      value = value * 10 + digit;
    if (static_cast<std::size_t>(end - at_ - 1) >= most_digits) expected("a node id");
    at_ = end;
    return value;
  }

  /// Adds those after the first, which is in `ids`.
  void later_ids(std::vector<std::uint64_t>& ids) {
    for (std::size_t count = 1; skip("="); ++count) {
      if (count == limits::entries_per_record)
        throw Error(fill_in("a record has more than {} entries", limits::entries_per_record));
      ids.push_back(id());
    }
  }

  void ref_list() {
    std::vector<std::uint64_t>& refs = line_.last_refs_;
    refs.front() = id();
    std::size_t& size = line_.later_refs_size_;
    if (size > 0 && same_bytes(at_, line_.later_refs_text_.data(), size)) {
      at_ += size - 1;
    } else {
      const char* begin = at_;
      size = 0;
      refs.resize(1);
      later_ids(refs);
      std::memcpy(line_.later_refs_text_.data(), begin, mask_width);
      if (const auto used = static_cast<std::size_t>(at_ - begin); used < mask_width)
        size = used + 1;
    }
    line_.refs = refs;
  }

  void attribute_list() {
    std::string& known = line_.last_attributes_text_;
    const std::size_t size = known.size() - std::min(known.size(), mask_width);
    line_.repeats_attributes = size > 0 && same_bytes(at_, known.data(), size) && at_[size] == ',';
    if (line_.repeats_attributes) {
      at_ += size;
    } else {
      const char* begin = at_;
      known.clear();
      line_.last_attributes_.assign(1, id());
      later_ids(line_.last_attributes_);
      known.assign(begin, at_).append(mask_width, '\0');
    }
    line_.attributes = line_.last_attributes_;
  }

  void data() {
    const char* begin = at_;
    const char* literal_end = at_;  // a CR before this is escaped, so it is not a line ending
    // The names of templates have an escape every few bytes, so one mask serves for several.
    const char* block = at_;
    for (std::uint32_t mask = byte_mask<',', '\\', '\n'>(block);;) {
      while (mask == 0) {
        block = std::max(block + mask_width, literal_end);
        mask = byte_mask<',', '\\', '\n'>(block);
      }
      const int place = std::countr_zero(mask);
      at_ = block + place;
      if (*at_ != '\\') break;
      if (at_[1] == '\n') throw Error("the line ends with a backslash");
      line_.node.is_escaped = true;
      literal_end = at_ + 2;
      mask &= ~(3U << place);
    }
    const char* end = at_;
    if (*end == '\n' && end > literal_end && end[-1] == '\r') --end;
    line_.node.data = {begin, static_cast<std::size_t>(end - begin)};
    line_.has_data = true;
  }

  void node_fields() {
    NodeLine& node = line_.node;
    for (;;) {
      if (node.id == no_id && skip(",id=")) {
        node.id = id();
      } else if (node.attribute == no_id && skip(",attr=")) {
        node.attribute = id();
      } else if (!line_.has_data && skip(",data=")) {
        data();
      } else if (node.parent == no_id && skip(",parent=")) {
        node.parent = id();
      } else {
        break;
      }
    }
    finish("one each of the fields id, attr, data and parent");
    if (node.id == no_id || node.attribute == no_id || !line_.has_data) {
      throw Error("a node needs the fields id, attr and data");
    }
  }

  void record_fields() {
    line_.refs = {};
    line_.attributes = {};
    for (;;) {
      if (line_.refs.empty() && skip(",ref=")) {
        ref_list();
      } else if (line_.attributes.empty() && skip(",attr=")) {
        attribute_list();
      } else if (!line_.has_data && skip(",data=")) {
        data();
      } else {
        break;
      }
    }
    finish("at most one each of the fields ref, attr and data");
    if (line_.has_data == line_.attributes.empty()) {
      throw Error(line_.has_data ? "the record has data but no attr field"
                                 : "the record has an attr field but no data");
    }
    if (const std::size_t values = line_.has_data ? count_values(line_.node) : 0;
        values != line_.attributes.size()) {
      throw Error(fill_in("the record's attr and data differ in length: {} and {}",
                          line_.attributes.size(), values));
    }
  }

  const char* at_;
  Line& line_;
};

CALIQ_HOT_LOOP void parse_line(const char* begin, Line& line) {
  LineParser(begin, line).parse();
}

void Line::parse(const char* begin) {
  node = {};
  has_data = false;
  parse_line(begin, *this);
}

std::string_view unescape(std::string_view text, Buffer& scratch) {
  char* const begin = scratch.room(text.size() + mask_width);
  char* out = begin;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    std::memcpy(out, at, mask_width);
    const auto plain = std::min<std::ptrdiff_t>(std::countr_zero(byte_mask<'\\'>(at)), end - at);
    out += plain;
    at += plain;
    if (at == end || *at != '\\') continue;
    *out++ = unescaped(at[1]);
    at += 2;
  }
  return {begin, out};
}

std::vector<std::string> split_values(std::string_view data) {
  std::vector<std::string> values(1);
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (data[i] == '=') {
      values.emplace_back();
    } else {
      values.back().push_back(data[i] == '\\' ? unescaped(data[++i]) : data[i]);
    }
  }
  return values;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t shown = 40;
  return fill_in("{:?}{}", text.substr(0, shown), text.size() > shown ? "..." : "");
}

}  // namespace caliq::text

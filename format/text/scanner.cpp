#include "format/text/scanner.hpp"

#include <caliq/error.hpp>
#include <cstring>

#include "format/support/byte_mask.hpp"
#include "format/support/hash.hpp"
#include "format/support/intern_table.hpp"

namespace caliq::text {
namespace {

constexpr std::string_view record_start = "__rec=ctx";
constexpr std::string_view data_key = "data=";

class Scanner {
 public:
  Scanner(const Window& window, Arena& arena)
      : window_(window), arena_(arena), rows_(arena.allocate<Row>(most_rows(window))) {
    scan_.events.reserve(256);
    scan_.prefixes.reserve(64);
    known_.reserve(64);
  }

  Scan run() {
    try {
      for (const char* at = window_.begin; at != window_.end;) {
        at = predicted_rows(at);
        if (at != window_.end) at = any_line(at);
      }
    } catch (const Error& error) {
      scan_.fault = error.what();
    }
    scan_.rows = {rows_, row_count_};
    return std::move(scan_);
  }

 private:
  static std::size_t most_rows(const Window& window) {
    return static_cast<std::size_t>(window.end - window.begin) / (record_start.size() + 1);
  }

  /// The hot loop. A program repeats itself, so a line usually has the prefix that followed the
  /// previous line's last time; then it costs one comparison and one search for its end.
  const char* predicted_rows(const char* at) {
    Prefix* previous = previous_;
    Row* row = rows_ + row_count_;
    const char* const begin = window_.begin;
    const char* const end = window_.end;
    while (Prefix* guess = previous->follower) {
      const std::size_t size = guess->text.size();
      if (size > static_cast<std::size_t>(end - at) ||
          std::memcmp(at, guess->text.data(), size) != 0) {
        break;
      }
      const char* data = at + size - (guess->attributes.empty() ? 1 : 0);
      const char* stop = find_first<'\n', ',', '\\'>(data);
      if (*stop != '\n') break;
      *row++ = {guess->index, static_cast<std::uint32_t>(data - begin),
                static_cast<std::uint32_t>(stop - begin - (stop[-1] == '\r' ? 1 : 0))};
      ++guess->row_count;
      previous = guess;
      at = stop + 1;
    }
    previous_ = previous;
    row_count_ = static_cast<std::uint32_t>(row - rows_);
    return at;
  }

  const char* any_line(const char* at) {
    if (std::memcmp(at, record_start.data(), record_start.size()) == 0) {
      if (const char* next = plain_record(at)) return next;
    }
    line_.parse(at);
    if (line_.kind == Line::Kind::record) {
      Prefix& prefix = *add_prefix({}, at);
      prefix.has_escapes = line_.node.is_escaped;
      add_row(prefix, line_.has_data ? line_.node.data : std::string_view(at, 0));
    } else {
      scan_.events.push_back({line_.kind, row_count_, at, line_.node});
    }
    return line_.end + 1;
  }

  /// Takes a record whose data, if any, comes last, and gives the next line; else gives null.
  const char* plain_record(const char* at) {
    const char* stop = find_first<'d', '\n'>(at);  // no key but "data" has a d
    const bool has_data = *stop == 'd';
    std::string_view data(stop, 0);
    bool has_escapes = false;
    if (has_data) {
      if (std::memcmp(stop, data_key.data(), data_key.size()) != 0) return nullptr;
      const char* begin = stop + data_key.size();
      stop = find_first<'\n', ',', '\\'>(begin);
      if (*stop == '\n') {
        data = {begin, static_cast<std::size_t>(stop - begin - (stop[-1] == '\r' ? 1 : 0))};
      } else {
        line_.parse(at);
        data = line_.node.data;
        stop = line_.end;
        has_escapes = true;
        if (data.data() != begin || *data.end() == ',') return nullptr;
      }
    }
    const std::string_view text(at,
                                static_cast<std::size_t>((has_data ? data.data() : stop + 1) - at));
    Prefix* prefix = known_.intern(
        hash_bytes(text), [&](const Prefix* known) { return known->text == text; },
        [&] {
          line_.parse(at);
          return add_prefix(text, at);
        });
    prefix->has_escapes |= has_escapes;
    add_row(*prefix, data);
    previous_ = previous_->follower = prefix;
    return stop + 1;
  }

  /// From the line that was just parsed.
  Prefix* add_prefix(std::string_view text, const char* line) {
    Prefix* prefix =
        arena_.make(Prefix{.text = text,
                           .refs = arena_.copy<std::uint64_t>(line_.refs),
                           .attributes = arena_.copy<std::uint64_t>(line_.attributes),
                           .first_line = line,
                           .first_row = row_count_,
                           .index = static_cast<std::uint32_t>(scan_.prefixes.size())});
    scan_.prefixes.push_back(prefix);
    return prefix;
  }

  void add_row(Prefix& prefix, std::string_view data) {
    const auto begin = static_cast<std::uint32_t>(data.data() - window_.begin);
    rows_[row_count_++] = {prefix.index, begin, begin + static_cast<std::uint32_t>(data.size())};
    ++prefix.row_count;
  }

  const Window& window_;
  Arena& arena_;
  Row* rows_;
  std::uint32_t row_count_ = 0;
  Scan scan_;
  InternTable<Prefix*> known_;
  Prefix start_;
  Prefix* previous_ = &start_;
  Line line_;
};

}  // namespace

Scan scan_lines(const Window& window, Arena& arena) {
  return Scanner(window, arena).run();
}

}  // namespace caliq::text

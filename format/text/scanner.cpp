#include "format/text/scanner.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cstring>

#include "format/support/byte_mask.hpp"
#include "format/support/hash.hpp"
#include "format/support/hot_loop.hpp"
#include "format/support/intern_table.hpp"

namespace caliq::text {
namespace {

constexpr std::string_view shortest_record = "__rec=ctx\n";

constexpr std::uint32_t strip_bytes = 4096;

/// An event takes a hundred times the room of a blank line, so those in a row share one.
bool joins_blank_lines(std::span<Event> events, Line::Kind kind, std::uint32_t rows_before) {
  if (kind != Line::Kind::blank || events.empty() || events.back().kind != kind ||
      events.back().rows_before != rows_before)
    return false;
  ++events.back().line_count;
  return true;
}

std::uint32_t line_count(std::uint32_t rows, std::span<const Event> events) {
  for (const Event& event : events) rows += event.line_count;
  return rows;
}

/// Field by field, since they were just written so.
NodeLine copy_of(const NodeLine& node) {
  return {
      node.id, node.attribute, node.parent, {node.data.data(), node.data.size()}, node.is_escaped};
}

class Scanner {
 public:
  Scanner(const Window& window, Arena& arena, const Scan& model)
      : window_(window),
        arena_(arena),
        model_(model),
        rows_(arena.allocate<Row>(most_rows(window))),
        events_(arena, model.events.size()),
        prefixes_(arena, model.prefixes.size()) {
    const std::size_t slots =
        std::bit_floor(std::clamp<std::size_t>(most_rows(window) / 8, 1, 4096));
    by_digits_ = {arena.filled<Prefix*>(slots, nullptr), slots};
  }

  Scan run() {
    std::optional<std::string> fault;
    try {
      const auto size = static_cast<std::uint32_t>(window_.end - window_.begin);
      for (std::uint32_t strip = 0; strip < size; strip += strip_bytes) {
        const std::uint32_t* const last =
            find_line_ends(strip, std::min(strip + strip_bytes, size));
        for (const std::uint32_t* end = line_ends_.data(); end != last;) {
          if (!is_blind()) end = predicted_rows(end, last);
          if (end == last) break;
          const std::string_view line(window_.begin + line_begin_, *end + 1 - line_begin_);
          if (!has_model() || !as_in_model(line)) any_line(line);
          line_begin_ = *end++ + 1;
        }
        // What has gone on for a few strips will go on, and growing by steps copies each twice.
        if (constexpr std::uint32_t sampled = 4; strip == (sampled - 1) * strip_bytes)
          events_.reserve(events_.size() * (size / strip_bytes) / (sampled - 1));
      }
    } catch (const Error& error) {
      fault = error.what();
    }
    return {{rows_, row_count_}, prefixes_.items(), events_.items(),
            std::move(fault),    row_count_,        line_count(row_count_, events_.items())};
  }

 private:
  static std::size_t most_rows(const Window& window) {
    return static_cast<std::size_t>(window.end - window.begin) / shortest_record.size();
  }

  /// Where hardly a prefix has come twice, only every few records is one looked for and remembered.
  [[nodiscard]] bool is_blind() const {
    constexpr std::uint32_t many = 512;
    constexpr std::uint32_t stride = 29;
    return row_count_ > many && row_count_ - prefixes_.size() < row_count_ / 128 &&
           row_count_ % stride != 0;
  }

  /// A pass of its own, so that reading a line never waits to learn where the one before ends.
  CALIQ_HOT_LOOP const std::uint32_t* find_line_ends(std::uint32_t from, std::uint32_t to) {
    const char* const text = window_.begin;
    std::uint32_t* next = line_ends_.data();
    for (std::uint32_t at = from; at < to; at += 2 * mask_width) {
      std::uint64_t mask = byte_mask<'\n'>(text + at) |
                           std::uint64_t{byte_mask<'\n'>(text + at + mask_width)} << mask_width;
      std::uint32_t* slot = std::exchange(next, next + std::popcount(mask));
      do {  // two at a time, whether or not there are two, which spares a branch that mispredicts
        *slot++ = at + static_cast<std::uint32_t>(std::countr_zero(mask));
        mask &= mask - 1;
        *slot++ = at + static_cast<std::uint32_t>(std::countr_zero(mask));
        mask &= mask - 1;
      } while (mask != 0);
    }
    while (next != line_ends_.data() && next[-1] >= to) --next;
    return next;
  }

  /// A program repeats itself, so a line usually has a prefix that has followed the previous line's
  /// before; then it costs a comparison and a count of its values. Stops at a line whose prefix
  /// is new.
  CALIQ_HOT_LOOP const std::uint32_t* predicted_rows(const std::uint32_t* end,
                                                     const std::uint32_t* last) {
    Prefix* previous = previous_;
    Row* row = rows_ + row_count_;
    const char* const text = window_.begin;
    std::uint32_t begin = line_begin_;
    // Where guesses keep failing, they cost more than they save.
    constexpr unsigned most_doubt = 8;
    unsigned doubt = 0;
    for (; end != last; begin = *end++ + 1) {
      Prefix* prefix = doubt < most_doubt ? follower(*previous, text + begin) : nullptr;
      if (prefix != nullptr) {
        doubt = 0;
      } else if (prefix = known_prefix(text + begin, text + *end); prefix == nullptr) {
        break;
      } else if (prefix == previous->followers.front()) {
        doubt = 0;
      } else {
        ++doubt;
        note_follower(*previous, prefix);
      }
      const std::uint32_t data_end = *end - (text[*end - 1] == '\r' ? 1 : 0);
      const std::uint32_t data =
          std::min(begin + static_cast<std::uint32_t>(prefix->text.size()), data_end);
      const std::size_t values = count_plain_values(text + data, data_end - data);
      if (values != std::max<std::size_t>(prefix->attributes.size(), 1)) break;
      *row++ = {prefix->index, data, data_end, byte_mask<'='>(text + data)};
      ++prefix->row_count;
      previous = prefix;
    }
    previous_ = previous;
    line_begin_ = begin;
    row_count_ = static_cast<std::uint32_t>(row - rows_);
    return end;
  }

  [[gnu::always_inline]] static Prefix* follower(const Prefix& previous, const char* line) {
    for (Prefix* guess : previous.followers) {
      if (guess == nullptr || same_bytes(line, guess->text.data(), guess->text.size()))
        return guess;
    }
    return nullptr;
  }

  static void note_follower(Prefix& previous, Prefix* prefix) {
    const auto [first, second, third, last] = previous.followers;
    previous.followers = {prefix, first, second, third};
  }

  /// Where lines come in no order, the first digits of their references mostly tell them apart.
  [[gnu::always_inline]] Prefix* known_prefix(const char* line, const char* end) {
    std::uint64_t digits = 0;
    std::memcpy(&digits, line + std::string_view("__rec=ctx,ref=").size(), sizeof digits);
    Prefix*& guess = by_digits_[mix(hash_seed, digits) & (by_digits_.size() - 1)];
    if (guess != nullptr && same_bytes(line, guess->text.data(), guess->text.size())) return guess;
    Prefix* const found = find_prefix(line, end);
    return found != nullptr ? guess = found : nullptr;
  }

  /// Without parsing the line: its first d is that of `data=`.
  [[gnu::always_inline]] Prefix* find_prefix(const char* line, const char* end) const {
    constexpr std::size_t key_size = std::string_view("data=").size();
    const char* key = find_first<'d', '\n'>(line);
    if (end - key < std::ptrdiff_t{key_size}) return nullptr;
    const std::string_view text(line, key + key_size);
    return known_.find(hash_bytes(text), [&](const Prefix* known) {
      return known->text.size() == text.size() && same_bytes(line, known->text.data(), text.size());
    });
  }

  /// 0 if there are escapes, or further fields.
  static std::size_t count_plain_values(const char* data, std::size_t size) {
    std::uint32_t special = 0;
    std::size_t count = 1;
    for (;; data += mask_width, size -= mask_width) {
      const std::uint32_t inside = low_bits(std::min(size, mask_width));
      special |= byte_mask<',', '\\'>(data) & inside;
      count += std::popcount(byte_mask<'='>(data) & inside);
      if (size <= mask_width) return special == 0 ? count : 0;
    }
  }

  [[nodiscard]] bool has_model() const { return model_.line_count > 0; }

  CALIQ_HOT_LOOP bool as_in_model(std::string_view line) {
    if (events_.size() < model_.events.size()) {
      const Event& twin = model_.events[events_.size()];
      if (twin.line.size() == line.size() &&
          same_bytes(line.data(), twin.line.data(), line.size())) {
        events_.add([&] { return Event{twin.kind, row_count_, line, twin.node, &twin}; });
        return true;
      }
    }
    if (prefixes_.size() >= model_.prefixes.size()) return false;
    const Prefix& twin = *model_.prefixes[prefixes_.size()];
    if (!twin.text.ends_with('=') || !same_bytes(line.data(), twin.text.data(), twin.text.size()))
      return false;
    const std::string_view data = line.substr(
        twin.text.size(), line.size() - twin.text.size() - (line.ends_with("\r\n") ? 2 : 1));
    if (count_plain_values(data.data(), data.size()) != twin.attributes.size()) return false;
    add_row(*add_prefix(twin.text, twin.refs, twin.attributes, line.data()), data);
    return true;
  }

  void any_line(std::string_view line) {
    const char* at = line.data();
    line_.parse(at);
    if (line_.kind != Line::Kind::record) {
      if (!joins_blank_lines(events_.items(), line_.kind, row_count_))
        events_.add([&] { return Event{line_.kind, row_count_, line, copy_of(line_.node)}; });
      if (line_.kind == Line::Kind::globals) attributes_ = {};
      return;
    }
    if (!line_.attributes.empty() && !line_.repeats_attributes) attributes_ = {};
    const std::string_view data =
        line_.has_data ? line_.node.data : line.substr(line.size() - 1, 0);
    const std::string_view text(
        at, static_cast<std::size_t>(data.data() - at + (line_.has_data ? 0 : 1)));
    // If fields follow the data, the prefix does not say it all.
    Prefix* prefix = *data.end() == ',' || is_blind() ? nullptr : known_prefix(text);
    if (prefix == nullptr) {
      prefix = add_parsed_prefix({}, at);
      previous_ = &start_;
    } else {
      note_follower(*previous_, prefix);
      previous_ = prefix;
    }
    prefix->has_escapes |= line_.node.is_escaped;
    add_row(*prefix, data);
  }

  /// Null once there are so many that they seem never to repeat.
  Prefix* known_prefix(std::string_view text) {
    constexpr std::size_t most_known = 4096;
    const auto matches = [&](const Prefix* known) { return known->text == text; };
    if (known_.size() == most_known) return known_.find(hash_bytes(text), matches);
    return known_.intern(hash_bytes(text), matches,
                         [&] { return add_parsed_prefix(text, text.data()); });
  }

  /// By a loop that does not become a call, since they are few and were just written one by one.
  std::span<const std::uint64_t> copy_of_refs() {
    const std::span<std::uint64_t> copy(arena_.allocate<std::uint64_t>(line_.refs.size()),
                                        line_.refs.size());
    std::ranges::transform(line_.refs, copy.begin(),
                           [](const volatile std::uint64_t& id) { return id; });
    return copy;
  }

  Prefix* add_parsed_prefix(std::string_view text, const char* line) {
    if (attributes_.empty()) attributes_ = arena_.copy(line_.attributes);
    return add_prefix(text, copy_of_refs(), attributes_.first(line_.attributes.size()), line);
  }

  Prefix* add_prefix(std::string_view text, std::span<const std::uint64_t> refs,
                     std::span<const std::uint64_t> attributes, const char* line) {
    const auto index = static_cast<std::uint32_t>(prefixes_.size());
    auto* prefix =
        new (arena_.allocate<Prefix>(1)) Prefix(text, refs, attributes, line, row_count_, index);
    return prefixes_.add([&] { return prefix; });
  }

  void add_row(Prefix& prefix, std::string_view data) {
    const auto begin = static_cast<std::uint32_t>(data.data() - window_.begin);
    rows_[row_count_++] = {prefix.index, begin, begin + static_cast<std::uint32_t>(data.size()),
                           byte_mask<'='>(data.data())};
    ++prefix.row_count;
  }

  const Window& window_;
  Arena& arena_;
  const Scan& model_;
  Row* rows_;
  std::uint32_t row_count_ = 0;
  std::uint32_t line_begin_ = 0;
  std::array<std::uint32_t, strip_bytes + 2> line_ends_;
  ArenaList<Event> events_;
  ArenaList<Prefix*> prefixes_;
  InternTable<Prefix*> known_;
  std::span<Prefix*> by_digits_;
  Prefix start_;
  Prefix* previous_ = &start_;
  Line line_;
  std::span<const std::uint64_t> attributes_;  ///< a copy of its last list, which prefixes share
};

CALIQ_HOT_LOOP std::uint32_t count_lines(const char* from, const char* to) {
  std::uint32_t count = 0;
  for (; from + mask_width <= to; from += mask_width) count += std::popcount(byte_mask<'\n'>(from));
  return count + std::popcount(byte_mask<'\n'>(from) & low_bits(to - from));
}

}  // namespace

Scan scan_lines(const Window& window, Arena& arena, const Scan& model) {
  return Scanner(window, arena, model).run();
}

Scan skim_lines(const Window& window, Arena& arena) {
  Scan scan;
  std::vector<Event> events;
  try {
    Line line;
    for (const char* at = window.begin; at != window.end;) {
      line.parse(at);
      const char* next = line.end + 1;
      if (line.kind == Line::Kind::record) {
        next = skip_plain_records(next, window.end);
        scan.row_count += count_lines(at, next);
      } else if (!joins_blank_lines(events, line.kind, scan.row_count)) {
        events.push_back({line.kind, scan.row_count, {at, next}, line.node});
      }
      at = next;
    }
  } catch (const Error& error) {
    scan.fault = error.what();
  }
  scan.events = arena.copy<Event>(events);
  scan.line_count = line_count(scan.row_count, events);
  return scan;
}

}  // namespace caliq::text

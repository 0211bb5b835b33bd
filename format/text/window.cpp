#include "format/text/window.hpp"

#include <algorithm>
#include <caliq/error.hpp>
#include <cstring>

#include "format/limits.hpp"
#include "format/support/byte_mask.hpp"

namespace caliq::text {
namespace {

constexpr std::size_t padding = 4 * mask_width;
constexpr std::size_t usual_overhang = 4096;
constexpr std::size_t npos = std::string_view::npos;

}  // namespace

Window Window::load(Bytes& bytes, std::uint64_t offset, std::size_t size, Arena& arena) {
  // The byte before the range shows whether a line starts exactly at it.
  const std::size_t lead = offset > 0 ? 1 : 0;
  const std::uint64_t from = offset - lead;
  const std::size_t range = lead + size;

  Window window;
  for (std::size_t wanted = range + usual_overhang;;) {
    const std::size_t count = bytes.available(from, wanted);
    char* buffer = room_to_read(arena, from, count + padding);
    const std::string_view text(buffer, bytes.read(from, {buffer, count}));
    std::memset(buffer + count, 0, padding);
    buffer[count] = '\n';

    const std::size_t first_newline = lead > 0 ? text.substr(0, range - 1).find('\n') : 0;
    const std::size_t start = first_newline == npos ? count : first_newline + lead;
    window.begin = window.end = buffer + start;
    window.offset = from + start;
    if (start == count) return window;

    if (const std::size_t last_newline = text.find('\n', range - 1); last_newline != npos) {
      window.end = buffer + last_newline + 1;
      return window;
    }
    const std::size_t open_line = text.rfind('\n') + 1;
    window.end = buffer + open_line;
    window.has_overlong_line = count - open_line > limits::line_bytes;
    window.has_unterminated_line = count < wanted && open_line < count && !window.has_overlong_line;
    if (count < wanted || window.has_overlong_line) return window;
    wanted = std::min(4 * wanted, open_line + limits::line_bytes + 1);
  }
}

/// "node" and "globals" have an o, and a record of numbers has none: memchr leaps over those.
const char* skip_plain_records(const char* begin, const char* end) {
  const std::string_view lines(begin, end);
  const std::size_t letter = lines.find('o');
  return letter != npos ? begin + (lines.rfind('\n', letter) + 1) : end;
}

std::string definitions_at_end(Bytes& bytes, std::uint64_t offset) {
  std::string tail;
  const std::size_t rest = bytes.is_stream() ? 0 : bytes.available(offset, npos);
  for (std::size_t size = 64 << 10;
       tail.size() < rest && size <= limits::line_bytes && !tail.contains("\n__rec=ctx");
       size *= 4) {
    tail.resize(std::min(rest, size));
    bytes.read(offset + rest - tail.size(), tail);
  }
  return tail;
}

bool may_define(std::string_view lines, std::string_view name) {
  const std::string fields = ",attr=8,data=" + std::string(name) + ',';
  return memmem(lines.data(), lines.size(), fields.data(), fields.size()) != nullptr;
}

bool DefinitionCursor::load_next_window() {
  constexpr std::size_t largest_window = 256 << 10;
  if (window_.has_overlong_line || bytes_.available(next_window_, 1) == 0) return false;
  arena_.reset();
  window_ = Window::load(bytes_, next_window_, window_bytes_, arena_);
  next_window_ += window_bytes_;
  window_bytes_ = std::min(2 * window_bytes_, largest_window);
  at_ = window_.begin;
  end_ = window_.has_unterminated_line ? find_first<'\n'>(window_.end) + 1 : window_.end;
  return true;
}

const Line* DefinitionCursor::next() {
  do {
    while ((at_ = skip_plain_records(at_, end_)) != end_) {
      try {
        line_.parse(at_);
      } catch (const Error&) {
        return nullptr;
      }
      at_ = line_.end + 1;
      if (line_.kind != Line::Kind::record) return &line_;
    }
  } while (load_next_window());
  return nullptr;
}

}  // namespace caliq::text

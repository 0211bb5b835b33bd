#include <algorithm>
#include <charconv>

#include "query/output/formats.hpp"
#include "query/output/line_formatter.hpp"

namespace caliq {
namespace {

/// Fixed text, then `%name%` or `%[width]name%`.
struct Piece {
  std::string text;
  std::string name;
  std::size_t width = 0;
};

std::vector<Piece> parse_template(std::string_view rest) {
  const auto take_to_percent = [&] {
    const std::string_view part = rest.substr(0, rest.find('%'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return std::string(part);
  };
  std::vector<Piece> pieces;
  while (!rest.empty()) {
    Piece& piece = pieces.emplace_back();
    piece.text = take_to_percent();
    piece.name = take_to_percent();
    const std::size_t open = piece.name.find('[');
    const std::size_t close = piece.name.find(']', open);
    if (close != std::string::npos &&
        std::from_chars(&piece.name[open + 1], &piece.name[close], piece.width).ec == std::errc()) {
      piece.name.erase(open, close + 1 - open);
    }
  }
  return pieces;
}

std::string padded(std::string text, std::size_t width) {
  constexpr std::size_t most_padding = 80;
  const std::size_t used = width > 0 ? display_width(text) : 0;
  if (used < width) text.append(std::min(width - used, most_padding), ' ');
  return text;
}

template <bool IsTerminal>
void write_field(Buffer& out, Value value, const CellStyle& style) {
  out.append(
      padded(IsTerminal ? printable(display_text(value)) : display_text(value), style.width));
}

class TemplateFormatter final : public LineFormatter {
 public:
  explicit TemplateFormatter(const FormatContext& context)
      : LineFormatter(context), pieces_(parse_template(context.arguments.text("format"))) {
    for (const Piece& piece : pieces_)
      names_.push_back(context.job.catalog.edit().name(piece.name));
  }

 private:
  [[nodiscard]] std::string header() const override {
    return context_.arguments.has("title") ? context_.arguments.text("title") + '\n' : "";
  }

  void describe(const Shape& shape, LineTemplate& line) const override {
    const std::vector<Field> fields = fields_of(shape);
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      line.add_text(piece.text);
      const Field* field = find_field(fields, names_[i]);
      if (field != nullptr && field->is_immediate()) {
        line.add_cell(*field, {is_terminal_ ? write_field<true> : write_field<false>, piece.width});
        continue;
      }
      const Field nodes = field != nullptr       ? *field
                          : piece.name == "path" ? path_of(shape)
                                                 : Field();
      line.add_text(padded(guard(nodes.text(display_text)), piece.width));
    }
    line.add_text("\n");
  }

  std::vector<Piece> pieces_;
  std::vector<Name> names_;
};

FormatNeeds template_needs(const FormatArguments& arguments) {
  FormatNeeds needs{.ignores_select = true};
  for (const Piece& piece : parse_template(arguments.text("format"))) {
    if (!piece.name.empty()) needs.names.push_back(piece.name);
  }
  return needs;
}

}  // namespace

const Format template_format{
    "format",
    {{"format", Parameter::Kind::required_text}, {"title", Parameter::Kind::text}},
    "",
    "a line for each record, from a template with %name% or %[width]name%",
    template_needs,
    make_formatter<TemplateFormatter>};

}  // namespace caliq

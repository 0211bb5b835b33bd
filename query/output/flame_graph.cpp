// The picture is complete without its script, so it also shows as an image. web/flame.js adds zoom
// and search, and says what it expects of the elements.

#include <algorithm>
#include <cmath>

#include "format/support/fill_in.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/formats.hpp"
#include "query/output/markup.hpp"

namespace caliq {
namespace {

constexpr std::size_t row_height = 20;
constexpr std::size_t top_margin = 62;
constexpr std::size_t bottom_margin = 34;
/// Narrower frames are left out, which bounds the frames in a row.
constexpr double smallest_share = 1e-5;

std::string amount(const Metric& metric, double value) {
  if (!metric.is_seconds) return fill_in("{:.{}f}", value, value == std::floor(value) ? 0 : 6);
  if (value >= 1 || value == 0) return fill_in("{:.3f} s", value);
  return value >= 1e-3 ? fill_in("{:.4g} ms", value * 1e3) : fill_in("{:.4g} µs", value * 1e6);
}

/// A class of web/flame.css. A region has the same colour in every graph.
std::string colour_by_name(std::string_view name) {
  unsigned hash = 0;
  for (const char byte : name) hash = (hash * 31 + static_cast<unsigned char>(byte)) % 65521;
  return fill_in("h{}", hash % 8);
}

std::string colour_by_change(const CallTree::Frame& frame) {
  if (frame.baseline_total == 0) return "slower3";
  const double change = frame.total / frame.baseline_total - 1;
  const double size = std::abs(change);
  if (size < 0.02) return "same";
  return fill_in("{}{}", change > 0 ? "slower" : "faster", size < 0.1 ? 1 : size < 0.25 ? 2 : 3);
}

class FlameGraphFormatter final : public Formatter {
 public:
  explicit FlameGraphFormatter(const FormatContext& context) : context_(context) {}

  void prepare(const Result& result) override {
    const CallTree tree(context_, result);
    draw_frames(tree);
    const std::string title =
        markup_text(context_.arguments.has("title") ? context_.arguments.text("title")
                                                    : "Flame graph of " + tree.metric.title);
    const std::size_t height = top_margin + rows_ * row_height + bottom_margin;
    const char* legend = tree.has_baseline()
                             ? "Red is slower than the baseline, blue is faster; the "
                               "shades begin at 2%, 10% and 25%."
                             : "";
    context_.output.write(fill_in(
        R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" class="flame-page" width="100%" height="{0}">
<title>{1}</title>
<style>{2}</style>
<rect class="paper" width="100%" height="100%"/>
<text class="heading" x="1%" y="26">{1}</text>
<text class="note" x="1%" y="48">{3}</text>
<text class="note" id="status" x="1%" y="{4}" aria-live="polite"></text>
<svg class="flame" id="flame" x="1%" y="{5}" width="98%" height="{6}">
)",
        height, title, web::flame_css, legend, height - 12, top_margin, rows_ * row_height));
    context_.output.write(frames_);
  }

  void finish(Record /*globals*/) override {
    context_.output.write(fill_in(
        "</svg>\n<script><![CDATA[\n{}startFlamePage();\n]]></script>\n</svg>\n", web::flame_js));
  }

 private:
  struct Place {
    std::uint32_t frame;
    std::size_t row;
    double left;
  };

  void draw_frames(const CallTree& tree) {
    const double whole = tree.frames[0].total;
    if (!std::isfinite(whole)) throw Error("the values are too large to add up");
    for (std::vector<Place> waiting{{0, 0, 0}}; whole > 0 && !waiting.empty();) {
      const Place place = waiting.back();
      waiting.pop_back();
      draw(tree, place);
      double left = place.left;
      const std::size_t first = waiting.size();
      for (const std::uint32_t child : tree.frames[place.frame].children) {
        const double share = tree.frames[child].total / whole;
        if (share >= smallest_share) waiting.push_back({child, place.row + 1, left});
        left += share;
      }
      std::reverse(waiting.begin() + static_cast<std::ptrdiff_t>(first), waiting.end());
    }
  }

  void draw(const CallTree& tree, const Place& place) {
    const CallTree::Frame& frame = tree.frames[place.frame];
    const std::string name = place.frame != 0 ? tree.name(place.frame) : "all";
    const double percent = 100 * (frame.total / tree.frames[0].total);
    std::string detail = fill_in("{} ({:.2f}%), self {}", amount(tree.metric, frame.total), percent,
                                 amount(tree.metric, frame.self));
    if (tree.has_baseline()) {
      detail += frame.baseline_total == 0
                    ? ", new"
                    : fill_in(", {:+.1f}% from {}", 100 * (frame.total / frame.baseline_total - 1),
                              amount(tree.metric, frame.baseline_total));
    }
    frames_ += fill_in(
        R"(<svg class="frame {0}" x="{1:.6f}%" y="{2}" width="{3:.6f}%" height="19">)"
        R"(<title>{4}: {5}</title><rect width="100%" height="19"/><text x="4" y="14">{4}</text></svg>)"
        "\n",
        tree.has_baseline() ? colour_by_change(frame) : colour_by_name(name), 100 * place.left,
        place.row * row_height, percent, markup_text(name), detail);
    rows_ = std::max(rows_, place.row + 1);
  }

  const FormatContext context_;
  std::string frames_;
  std::size_t rows_ = 0;
};

}  // namespace

const Format flame_graph_format{
    "flamegraph",    {{"title", Parameter::Kind::text}},
    ".svg",          "a flame graph in one SVG file, with hover, zoom and search",
    call_tree_needs, make_formatter<FlameGraphFormatter>};

}  // namespace caliq

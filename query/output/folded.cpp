#include <algorithm>
#include <cmath>

#include "format/support/fill_in.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/display.hpp"
#include "query/output/formats.hpp"

namespace caliq {
namespace {

class FoldedFormatter final : public Formatter {
 public:
  explicit FoldedFormatter(const FormatContext& context) : context_(context) {}

  void prepare(const Result& result) override {
    const CallTree tree(context_, result);
    std::string stack;
    std::vector<std::pair<std::uint32_t, std::size_t>> waiting{{0, 0}};  // with the parent's length
    while (!waiting.empty()) {
      const auto [index, parent_length] = waiting.back();
      waiting.pop_back();
      stack.resize(parent_length);
      if (index != 0) stack += (tree.parent(index) != 0 ? ";" : "") + frame_text(tree.name(index));
      const CallTree::Frame& frame = tree.frames[index];
      print(tree, frame, index != 0 ? std::string_view(stack) : no_region);
      for (auto child = frame.children.rbegin(); child != frame.children.rend(); ++child)
        waiting.emplace_back(*child, stack.size());
    }
  }

  void finish(Record /*globals*/) override { context_.output.write(out_.view()); }

 private:
  /// The format has no escape for its separator.
  static std::string frame_text(std::string_view name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
  }

  /// Most readers of folded stacks take whole numbers only, so seconds become nanoseconds.
  static std::string weight(const Metric& metric, double value) {
    if (metric.is_seconds) value = std::round(value * 1e9);
    return value == std::floor(value) ? fill_in(" {:.0f}", value) : fill_in(" {:.9f}", value);
  }

  void print(const CallTree& tree, const CallTree::Frame& frame, std::string_view stack) {
    if (frame.self == 0 && frame.baseline_self == 0) return;
    out_.append(stack);
    if (tree.has_baseline()) out_.append(weight(tree.metric, frame.baseline_self));
    out_.append(weight(tree.metric, frame.self) + '\n');
    if (out_.size() < (std::size_t{256} << 10)) return;
    context_.output.write(out_.view());
    out_.clear();
  }

  const FormatContext context_;
  Buffer out_;
};

}  // namespace

const Format folded_format{
    "folded",        {},
    ".folded",       "a line for each stack of regions, for flame graph tools",
    call_tree_needs, make_formatter<FoldedFormatter>};

}  // namespace caliq

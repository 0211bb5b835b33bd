// The page is web/report.html with its styles, its scripts and the data as JSON. The scripts put
// users' text into the page as text nodes only.

#include <fmt/core.h>

#include <algorithm>

#include "query/demangle.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/formats.hpp"
#include "query/output/json_text.hpp"
#include "query/output/markup.hpp"
#include "query/output/report/run_summary.hpp"
#include "query/output/serial_printer.hpp"

namespace caliq {
namespace {

/// The values by rank and by iteration that all runs share, which bounds the size of the page.
constexpr std::size_t room_for_detail = 200'000;

/// JSON that cannot end the element around it. A "<" can stand only in a string.
std::string for_script_element(std::string_view json) {
  std::string result;
  result.reserve(json.size());
  for (const char byte : json) byte == '<' ? result += "\\u003c" : result += byte;
  return result;
}

/// The first of several names that a record has a number for.
class FirstNumber {
 public:
  FirstNumber(Catalog& catalog, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) readers_.emplace_back(catalog.edit().name(name));
  }

  Value of(Record record) {
    std::optional<std::size_t>& chosen = chosen_[record.shape->id];
    if (!chosen) {
      for (chosen = 0; *chosen < readers_.size() && !readers_[*chosen].of(record);) ++*chosen;
    }
    return *chosen < readers_.size() ? readers_[*chosen].of(record) : Value();
  }

 private:
  std::vector<NumberReader> readers_;
  IdTable<std::optional<std::size_t>> chosen_;
};

class HtmlFormatter final : public Formatter {
 public:
  explicit HtmlFormatter(const FormatContext& context)
      : context_(context),
        catalog_(context.job.catalog),
        metric_(context),
        route_(route_by_path(paths_, catalog_)),
        values_(metric_.name) {}

  std::unique_ptr<Printer> printer() override {
    return make_serial_printer([this](Record record) { add(record); },
                               [this](const Run& run) { end_run(run); });
  }

  void finish(Record globals) override {
    if (!current_.sums.empty()) end_run({{}, globals});
    const auto has_values = [](const RunSummary& run) { return !run.sums.empty(); };
    metric_.learn_from(globals);
    if (has_records_ && !metric_.baseline && std::none_of(runs_.begin(), runs_.end(), has_values))
      throw Error(
          fmt::format("no record has a number for {}; SELECT the value to show", metric_.title));
    const std::string title =
        context_.arguments.has("title") ? context_.arguments.text("title") : "Performance report";
    const std::string styles = fmt::format("{}{}", web::flame_css, web::report_css);
    const std::string scripts = fmt::format("{}{}{}{}", web::flame_js, web::report_table_js,
                                            web::report_charts_js, web::report_js);
    context_.output.write(
        fmt::format(fmt::runtime(web::report_html), fmt::arg("title", markup_text(title)),
                    fmt::arg("styles", styles), fmt::arg("data", for_script_element(data())),
                    fmt::arg("scripts", scripts)));
  }

 private:
  /// The outermost loop of a shape that counts its iterations.
  struct Loop {
    std::string name;
    std::shared_ptr<NumberReader> number = nullptr;
  };

  void add(Record record) {
    has_records_ = true;
    if (metric_.baseline) return add_comparison(record);
    if (add_block(record)) return;
    const Value value = values_.of(record);
    if (!value) return;
    const std::uint32_t path = route_.follow(record);
    const Value rank_value = ranks_.of(record);
    const auto rank = rank_value
                          ? static_cast<std::int64_t>(std::clamp(rank_value.real(), 0.0, 1e15))
                          : RunSummary::no_rank;
    const auto [entry, is_new] = current_.sums.try_emplace({rank, path});
    if (is_new && rank_value) current_.ranks.insert(rank);
    entry->second.value += value.real();
    if (const Value visits = visits_.of(record)) entry->second.visits += visits.real();
    if (const Value low = lows_.of(record); low && metric_.is_seconds) {
      if (const Value high = highs_.of(record)) current_.extremes[path] = {low.real(), high.real()};
    }
    if (const Loop& loop = loop_of(*record.shape); loop.number && !metric_.is_inclusive) {
      const Value number = loop.number->of(record);
      if (number && (number != last_number_ || loop.number.get() != last_loop_)) {
        iteration_sum_ = &current_.iterations[loop.name][number.real()];
        last_number_ = number;
        last_loop_ = loop.number.get();
      }
      if (number) *iteration_sum_ += value.real();
    }
  }

  void add_comparison(Record record) {
    JsonMembers row;
    row.add("path", std::to_string(route_.follow(record)));
    for (const Field& field : fields_.of(*record.shape)) {
      if (!field.is_immediate()) continue;
      Buffer value;
      append_json_value(value, record.value(field.slot));
      row.add(field.attribute->name.text(), value.view());
    }
    comparison_ += (comparison_.empty() ? "{" : ",\n{") + row.join(",") + '}';
  }

  /// A time series has a record for each block of iterations, beside the profile.
  bool add_block(Record record) {
    const Value first = block_starts_.of(record);
    const Value count = first ? block_sizes_.of(record) : Value();
    const Value seconds = count ? block_seconds_.of(record) : Value();
    if (!seconds || !metric_.is_seconds) return false;
    const std::string& loop = paths_.labels()[route_.follow(record)].text;
    if (count.real() > 0) current_.iterations[loop][first.real()] = seconds.real() / count.real();
    return true;
  }

  const Loop& loop_of(const Shape& shape) {
    std::optional<Loop>& loop = loops_[shape.id];
    if (loop) return *loop;
    constexpr std::string_view prefix = "iteration#";
    loop = Loop();
    for (const Field& field : fields_.of(shape)) {
      const Name name = field.attribute->name;
      if (!name.text().starts_with(prefix) && name.text() != "iteration") continue;
      auto& reader = iteration_readers_[name.cell];
      if (!reader) reader = std::make_shared<NumberReader>(name);
      loop = {std::string(name.text().substr(name.text().find('#') + 1)), reader};
    }
    return *loop;
  }

  void end_run(const Run& run) {
    current_.run = run;
    if (!runs_.empty() && runs_.back().continues_in(current_)) {
      runs_.back().absorb(current_);
    } else {
      runs_.push_back(std::move(current_));
    }
    current_ = {};
    last_loop_ = nullptr;
  }

  [[nodiscard]] std::string data() const {
    std::string text = fmt::format(R"({{"metric":{},"isSeconds":{},"paths":[)",
                                   json_string(metric_.title), metric_.is_seconds);
    for (const Hierarchy::Label& label : paths_.labels())
      text += fmt::format("[{},{}],", label.parent, json_string(demangle(label.text)));
    text.back() = ']';
    if (metric_.baseline) {
      text +=
          fmt::format(R"(,"comparison":[{}],"isInclusive":{})", comparison_, metric_.is_inclusive);
    }
    text += R"(,"runs":[)";
    for (const RunSummary& run : runs_) {
      if (&run != runs_.data()) text += ",\n";
      text += run.json(paths_, metric_.is_inclusive, room_for_detail / runs_.size());
    }
    return text + "]}";
  }

  const FormatContext context_;
  Catalog& catalog_;
  Metric metric_;
  Hierarchy paths_;
  Hierarchy::Route route_;
  NumberReader values_;
  FieldsBesidePath fields_{catalog_};
  FirstNumber ranks_{catalog_, {"mpi.rank"}};
  FirstNumber visits_{catalog_,
                      {"region.count", "sum#region.count", "sum#sum#rc.count", "sum#rc.count",
                       "sum#sum#region.count"}};
  FirstNumber lows_{catalog_, {"min#inclusive#sum#time.duration"}};
  FirstNumber highs_{catalog_, {"max#inclusive#sum#time.duration"}};
  FirstNumber block_starts_{catalog_, {"block"}};
  FirstNumber block_sizes_{catalog_, {"max#sum#loop.iterations"}};
  FirstNumber block_seconds_{
      catalog_,
      {"max#sum#time.duration", "max#scale#time.duration.ns", "max#scale#sum#time.duration.ns"}};
  IdTable<std::optional<Loop>> loops_;
  std::map<Cell, std::shared_ptr<NumberReader>> iteration_readers_;

  bool has_records_ = false;
  std::string comparison_;  ///< its rows, as JSON
  std::vector<RunSummary> runs_;
  RunSummary current_;
  const NumberReader* last_loop_ = nullptr;
  Value last_number_;
  double* iteration_sum_ = nullptr;  ///< of that loop and number
};

}  // namespace

const Format html_format{
    "html",
    {{"title", Parameter::Kind::text}},
    ".html",
    "a report in one page that needs no network",
    [](const FormatArguments&) { return FormatNeeds{.globals = true, .whole_records = true}; },
    make_formatter<HtmlFormatter>};

}  // namespace caliq

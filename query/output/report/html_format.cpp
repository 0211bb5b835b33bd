// The page is web/report.html with its styles, its scripts and the data as JSON. The scripts put
// users' text into the page as text nodes only.

#include <algorithm>

#include "format/support/fill_in.hpp"
#include "query/demangle.hpp"
#include "query/output/call_tree.hpp"
#include "query/output/formats.hpp"
#include "query/output/json_text.hpp"
#include "query/output/markup.hpp"
#include "query/output/report/summarizer.hpp"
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

class HtmlFormatter final : public Formatter {
 public:
  explicit HtmlFormatter(const FormatContext& context)
      : context_(context),
        catalog_(context.job.catalog),
        metric_(context),
        route_(route_by_path(paths_, catalog_)),
        summarizer_(catalog_, metric_, paths_) {}

  std::unique_ptr<Printer> printer() override {
    return make_serial_printer([this](Record record) { add(record); },
                               [this](const Run& run) { summarizer_.end_run(run); });
  }

  void finish(Record globals) override {
    runs_ = summarizer_.finish(globals);
    const auto has_values = [](const RunSummary& run) { return !run.sums.empty(); };
    metric_.learn_from(globals);
    if (has_records_ && !metric_.baseline && std::ranges::none_of(runs_, has_values))
      metric_.reject_as_absent();
    const std::string title =
        context_.arguments.has("title") ? context_.arguments.text("title") : "Performance report";
    const std::string styles = fill_in("{}{}", web::flame_css, web::report_css);
    const std::string scripts = fill_in("{}{}{}{}", web::flame_js, web::report_table_js,
                                        web::report_charts_js, web::report_js);
    context_.output.write(fill_in(fmt::runtime(web::report_html),
                                  fmt::arg("title", markup_text(title)), fmt::arg("styles", styles),
                                  fmt::arg("data", for_script_element(data())),
                                  fmt::arg("scripts", scripts)));
  }

 private:
  void add(Record record) {
    has_records_ = true;
    metric_.baseline ? add_comparison(record) : summarizer_.add(record);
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

  [[nodiscard]] std::string data() const {
    std::string text = fill_in(R"({{"metric":{},"isSeconds":{},"paths":[)",
                               json_string(metric_.title), metric_.is_seconds);
    for (const Hierarchy::Label& label : paths_.labels())
      text += fill_in("[{},{}],", label.parent, json_string(demangle(label.text)));
    text.back() = ']';
    if (metric_.baseline) {
      text += fill_in(R"(,"comparison":[{}],"isInclusive":{})", comparison_, metric_.is_inclusive);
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
  FieldsBesidePath fields_{catalog_};
  Summarizer summarizer_;
  bool has_records_ = false;
  std::string comparison_;  ///< its rows, as JSON
  std::vector<RunSummary> runs_;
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

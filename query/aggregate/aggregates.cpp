#include "query/aggregate/aggregates.hpp"

#include <cmath>

namespace caliq {
namespace {

Value first_part(const Measured& measured) {
  return measured.parts[0][0];
}

Value scaled(const Measured& measured) {
  const Value sum = measured.parts[0][0];
  return sum ? Value::of(measured.factor * sum.real()) : Value();
}

Value average(const Measured& measured) {
  const Parts& parts = measured.parts[0];
  return parts[0] ? Value::of(parts[0].real() / parts[1].real()) : Value();
}

Value variance(const Measured& measured) {
  return measured.parts[0][3];
}

Value deviation(const Measured& measured) {
  const Value squared = variance(measured);
  return squared ? Value::of(std::sqrt(squared.real())) : Value();
}

Value ratio(const Measured& measured) {
  const Value above = measured.parts[0][0];
  const Value below = measured.parts[1][0];
  return above && below ? Value::of(measured.factor * above.real() / below.real()) : Value();
}

template <std::size_t Measure>
Value percentage(const Measured& measured) {
  const Value sum = std::get<Measure>(measured.parts)[0];
  return sum && measured.total != 0 ? Value::of(100.0 * sum.real() / measured.total) : Value();
}

}  // namespace

std::span<const Aggregate> aggregates() {
  // Never destroyed: the recorder aggregates while a program exits.
  static const auto& count = *new Quantity{StateKind::count, {{"count#2"}, {"count"}}};
  static const auto& scaled_count = *new Quantity{StateKind::count, {{"scount#"}, {"count"}}};
  static const auto& sum = *new Quantity{
      StateKind::total,
      {{"sum#"}, {"scsum#"}, {"pct.sum#"}, {"ipct.sum#"}, {"sr.sum#"}, {"avg.sum#"}, {"var.sum#"}},
      {"inclusive#", "iscsum#", "isr.sum#"}};
  static const auto& mean =
      *new Quantity{StateKind::total, {{"avg.sum#", "avg.count#"}, {"var.sum#", "var.count#"}}};
  static const auto& minimum = *new Quantity{StateKind::minimum, {{"min#"}}, {"imin#"}};
  static const auto& maximum = *new Quantity{StateKind::maximum, {{"max#"}}, {"imax#"}};
  static const auto& earliest = *new Quantity{StateKind::earliest, {{"any#"}}};
  static const auto& moments = *new Quantity{
      StateKind::moments,
      {{"var.sum#", "var.count#", "variance#"}, {"var.sum#", "var.count#", "var.value#"}}};
  static const auto& at_minimum = *new Quantity{StateKind::at_minimum, {}};
  static const auto& at_maximum = *new Quantity{StateKind::at_maximum, {}};
  static const auto& percentiles = *new Quantity{StateKind::percentiles, {}};
  static const auto& distinct = *new Quantity{StateKind::distinct, {}};

  constexpr auto of_x = [](std::string_view name, std::string_view summary) {
    return Signature{name, "x", 1, 1, Factor::none, summary};
  };
  // clang-format off
  static const auto& table = *new std::vector<Aggregate>{
      {{"count", "", 0, 0, Factor::none, "the number of records"},
       "count", {{&count}}, first_part},
      {of_x("sum", "the sum"),
       "sum#", {{&sum}}, first_part},
      {of_x("min", "the smallest value"),
       "min#", {{&minimum}}, first_part},
      {of_x("max", "the largest value"),
       "max#", {{&maximum}}, first_part},
      {of_x("avg", "the mean"),
       "avg#", {{&mean, 0, false, {"avg.sum#", "avg.count#"}}}, average, true},
      {of_x("variance", "the population variance"),
       "variance#", {{&moments, 0, false, {"var.sum#", "var.sqsum#", "var.count#"}}}, variance, true},
      {of_x("stddev", "the population standard deviation"),
       "stddev#", {{&moments, 0, false, {"var.sum#", "var.sqsum#", "var.count#", "var.value#"}}},
       deviation, true},
      {of_x("median", "percentile(x, 50)"),
       "median#", {{&percentiles}}, first_part, false, 50},
      {{"percentile", "x, p", 1, 1, Factor::required, "exact, and interpolated as NumPy does"},
       "p{}#", {{&percentiles}}, first_part},
      {of_x("count_distinct", "the number of distinct values"),
       "count_distinct#", {{&distinct}}, first_part},
      {{"argmin", "x, a", 2, 2, Factor::none, "a, in the first record where x is smallest"},
       "argmin#", {{&at_minimum}}, first_part},
      {{"argmax", "x, a", 2, 2, Factor::none, "a, in the first record where x is largest"},
       "argmax#", {{&at_maximum}}, first_part},
      {of_x("any", "the first value"),
       "any#", {{&earliest}}, first_part},
      {{"scale", "x, k", 1, 1, Factor::required, "k * sum(x)"},
       "scale#", {{&sum, 0, false, {"scsum#"}}}, scaled},
      {{"scale_count", "k", 0, 0, Factor::required, "k * count()"},
       "scount", {{&scaled_count, 0, false, {"scount#"}}}, scaled},
      {{"ratio", "x, y[, k]", 2, 2, Factor::optional, "k * sum(x) / sum(y)"},
       "ratio#", {{&sum, 0, false, {"sr.sum#"}}, {&sum, 1, false, {"sr.sum#"}}}, ratio},
      {of_x("percent_total", "sum(x) as a percentage of the sum over all groups"),
       "percent_total#", {{&sum, 0, false, {"pct.sum#"}}}, percentage<0>, false, 1, true},
      {of_x("inclusive_sum", "sum, over a path and all below it"),
       "inclusive#", {{&sum, 0, true}}, first_part},
      {of_x("inclusive_min", "min, likewise"),
       "imin#", {{&minimum, 0, true}}, first_part},
      {of_x("inclusive_max", "max, likewise"),
       "imax#", {{&maximum, 0, true}}, first_part},
      {{"inclusive_scale", "x, k", 1, 1, Factor::required, "scale, likewise"},
       "iscale#", {{&sum, 0, true, {"iscsum#"}}}, scaled},
      {{"inclusive_ratio", "x, y[, k]", 2, 2, Factor::optional, "ratio, likewise"},
       "iratio#", {{&sum, 0, true, {"isr.sum#"}}, {&sum, 1, true, {"isr.sum#"}}}, ratio},
      {of_x("inclusive_percent_total", "percent_total, likewise"),
       "ipercent_total#", {{&sum, 0, false, {"ipct.sum#"}}, {&sum, 0, true}},
       percentage<1>, false, 1, true},
  };
  // clang-format on
  return table;
}

}  // namespace caliq

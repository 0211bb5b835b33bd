#include "query/output/report/summarizer.hpp"

#include <algorithm>

#include "query/usual_names.hpp"

namespace caliq {

Summarizer::FirstNumber::FirstNumber(Catalog& catalog, std::span<const std::string_view> names) {
  for (const std::string_view name : names) lookups_.emplace_back(catalog.edit().name(name));
}

ValuePlace Summarizer::FirstNumber::in(const Shape& shape) {
  for (Lookup& lookup : lookups_) {
    if (const ValuePlace place(lookup, shape); is_number(place.type())) return place;
  }
  return {};
}

Summarizer::Summarizer(Catalog& catalog, const Metric& metric, Hierarchy& paths)
    : metric_(metric),
      paths_(paths),
      route_(route_by_path(paths, catalog)),
      fields_(catalog),
      values_(metric.name),
      ranks_(catalog, {"mpi.rank"}),
      visits_(catalog, visit_count_names),
      lows_(catalog, {"min#inclusive#sum#time.duration"}),
      highs_(catalog, {"max#inclusive#sum#time.duration"}),
      block_starts_(catalog, {"block"}),
      block_sizes_(catalog, {"max#sum#loop.iterations"}),
      block_seconds_(catalog, {"max#sum#time.duration", "max#scale#time.duration.ns",
                               "max#scale#sum#time.duration.ns"}) {}

const Summarizer::Layout& Summarizer::layout_of(const Shape& shape) {
  std::optional<Layout>& known = layouts_[shape.id];
  if (known) return *known;
  Layout& layout =
      known.emplace(Layout{{values_, shape}, ranks_.in(shape), visits_.in(shape), {}, {}, {}});
  for (const Field& field : fields_.of(shape)) {
    const Name name = field.attribute->name;
    if (metric_.is_inclusive ||
        (!name.text().starts_with("iteration#") && name.text() != "iteration"))
      continue;
    layout.loop = name;
    layout.iteration = ValuePlace(field);
  }
  const Extras extras{lows_.in(shape),
                      highs_.in(shape),
                      {block_starts_.in(shape), block_sizes_.in(shape), block_seconds_.in(shape)}};
  if (metric_.is_seconds && (extras.low || extras.block.size))
    layout.extras = std::make_unique<Extras>(extras);
  return layout;
}

void Summarizer::add(Record record) {
  const Layout& layout = layout_of(*record.shape);
  if (layout.extras && add_block(layout.extras->block, record)) return;
  const Value value = layout.value.number_in(record);
  if (!value) return;
  const std::uint32_t path = route_.follow(record);
  const Value rank_value = layout.rank.number_in(record);
  const auto rank = rank_value ? static_cast<std::int64_t>(std::clamp(rank_value.real(), 0.0, 1e15))
                               : RunSummary::no_rank;
  const auto [entry, is_new] = current_.sums.try_emplace({rank, path});
  if (is_new && rank_value) current_.ranks.insert(rank);
  entry->second.value += value.real();
  if (const Value visits = layout.visits.number_in(record)) entry->second.visits += visits.real();
  if (const Value number = layout.iteration.number_in(record))
    add_iteration(layout.loop, number, value.real());
  if (!layout.extras) return;
  const Value low = layout.extras->low.number_in(record);
  const Value high = layout.extras->high.number_in(record);
  if (low && high) current_.extremes[path] = {low.real(), high.real()};
}

bool Summarizer::add_block(const Block& block, Record record) {
  const Value start = block.start.number_in(record);
  const Value size = block.size.number_in(record);
  const Value seconds = block.seconds.number_in(record);
  if (!start || !size || !seconds) return false;
  const std::uint32_t loop = route_.follow(record);
  if (size.real() > 0)
    current_.iterations[paths_.labels()[loop].text][start.real()] = seconds.real() / size.real();
  return true;
}

void Summarizer::add_iteration(Name loop, Value number, double value) {
  if (number != last_number_ || loop != last_loop_) {
    const std::string title(loop.text().substr(loop.text().find('#') + 1));
    iteration_sum_ = &current_.iterations[title][number.real()];
    last_number_ = number;
    last_loop_ = loop;
  }
  *iteration_sum_ += value;
}

void Summarizer::end_run(const Run& run) {
  current_.run = run;
  if (!runs_.empty() && runs_.back().continues_in(current_)) {
    runs_.back().absorb(current_);
  } else {
    runs_.push_back(std::move(current_));
  }
  current_ = {};
  last_loop_ = {};
}

std::vector<RunSummary> Summarizer::finish(Record globals) {
  if (!current_.sums.empty()) end_run({{}, globals});
  return std::move(runs_);
}

}  // namespace caliq

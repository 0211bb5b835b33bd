#include "query/exec/run_tally.hpp"

#include <algorithm>

#include "query/exec/state_stream.hpp"

namespace caliq {

std::vector<RunEnd> RunTally::add(const Batch& batch) {
  std::vector<std::size_t> counts(batch.runs.size());
  for (const Segment& segment : batch.segments) counts[segment.run] += segment.size;
  std::vector<RunEnd> ends;
  std::size_t position = 0;
  for (std::size_t index = 0; index < batch.runs.size(); ++index) {
    position += counts[index];
    open_run_has_records_ |= counts[index] > 0;
    const RunSpan& span = batch.runs[index];
    if (!span.ends) continue;
    if (!first_ended_) first_ended_ = span.run;
    if (std::exchange(open_run_has_records_, false) || !drops_empty_runs_) {
      ends.push_back({position, span.run});
      kept_.add(span.run);
    } else if (kept_.empty()) {
      dropped_.add(span.run);
    }
  }
  return ends;
}

Run RunTally::common(Catalog& catalog) const {
  return (kept_.empty() ? dropped_ : kept_).run(catalog);
}

void RunTally::save(StateWriter& out, Catalog& catalog) const {
  out(first_ended_.has_value());
  if (first_ended_) out(*first_ended_, kept_.empty(), common(catalog));
  out(open_run_has_records_);
}

void RunTally::merge(StateReader& in) {
  if (in.next<bool>()) {
    const auto first = in.next<Run>();
    if (!first_ended_) first_ended_ = first;
    if (std::exchange(open_run_has_records_, false)) kept_.add(first);
    Agreement& agreement = in.next<bool>() ? dropped_ : kept_;
    agreement.add(in.next<Run>());
  }
  open_run_has_records_ |= in.next<bool>();
}

void RunTally::Agreement::add(const Run& run) {
  if (first_ && first_->file != run.file) first_->file = {};
  if (first_ && entries_.empty()) return;
  scratch_.clear();
  if (run.globals.shape != nullptr) {
    run.globals.for_each_entry(
        [&](const Attribute& attribute, Value value) { scratch_.push_back({&attribute, value}); });
  }
  if (!first_) {
    first_ = run;
    entries_ = scratch_;
    first_entry_count_ = entries_.size();
    return;
  }
  // Runs of one program list their globals in the same order, so the search starts there.
  std::size_t at = 0;
  std::erase_if(entries_, [&](const Entry& entry) {
    for (std::size_t tries = 0; tries < scratch_.size(); ++tries, ++at) {
      const Entry& other = scratch_[at % scratch_.size()];
      if (other.attribute->name == entry.attribute->name &&
          (other.value == entry.value || std::is_eq(compare(other.value, entry.value)))) {
        return false;
      }
    }
    return true;
  });
}

Run RunTally::Agreement::run(Catalog& catalog) const {
  if (!first_ || entries_.size() == first_entry_count_) return first_.value_or(Run());
  if (entries_.empty()) return {first_->file, {}};
  Catalog::Editor editor = catalog.edit();
  const Node* chain = nullptr;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    chain = editor.node(chain, *entry->attribute, entry->value);
  }
  return {first_->file, {&editor.shape({&chain, 1}, {}), nullptr}};
}

}  // namespace caliq

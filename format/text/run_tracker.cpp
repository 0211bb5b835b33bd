#include "format/text/run_tracker.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace caliq::text {

void RunTracker::continue_run(Batch& batch, Catalog::Editor& editor, std::uint64_t offset,
                              const std::function<bool(Name)>& is_on_records) {
  if (!inherited_) {
    dictionary_.inheritance().doubt([&](Name name) {
      return (!has_ended_any_ || is_on_records(name)) &&
             !is_spelled_near_end(*source_.bytes, offset, name.text());
    });
    inherited_ = dictionary_.inherited_ahead(editor, file(editor), offset);
  }
  batch.add_span({{file(editor), {}}, batch.row_count, false, *inherited_});
}

void RunTracker::end_run(Batch& batch, Catalog::Editor& editor, Record globals,
                         std::uint32_t end_row, std::uint64_t line) {
  const Run run{file(editor), globals};
  const Node* inherited = dictionary_.inheritance().chain(editor, run);
  if (inherited_) {
    refuse_missed_globals(*inherited_, inherited, line);
    inherited_.reset();
    covered_ = {};
    last_covered_ = nullptr;
  }
  batch.add_span({run, end_row, true, inherited});
  has_ended_any_ = true;
}

void RunTracker::refuse_missed_globals(const Node* given, const Node* due,
                                       std::uint64_t line) const {
  for (const Name name : source_.request.inherited) {
    const auto has_it = [&](const Shape* shape) { return is_plainly_in(*shape, name); };
    if (chain_holds(given, name) || !chain_holds(due, name) ||
        std::all_of(covered_.begin(), covered_.end(), has_it))
      continue;
    throw MissedGlobal(fmt::format("{}:{}", source_.label(), line),
                       fmt::format("{} is a global of this run, and also a value of only some of "
                                   "its records, which were read "
                                   "without the global; query a copy made with --compact",
                                   excerpt(name.text())));
  }
}

}  // namespace caliq::text

#include "format/text/run_tracker.hpp"

#include <algorithm>

#include "format/support/fill_in.hpp"

namespace caliq::text {

void RunTracker::doubt_guesses(std::uint64_t offset, const RowGroups& groups,
                               std::uint32_t first_row) {
  const auto share_with = [&](Name name, std::uint32_t from) {
    std::pair<bool, bool> some_and_all{false, true};
    groups.for_each_shape(from, [&](const Shape& shape) {
      is_plainly_in(shape, name) ? void(some_and_all.first = true)
                                 : void(some_and_all.second = false);
    });
    return some_and_all;
  };
  if (!source_.request.may_guess) {
    dictionary_.inheritance().doubt([&](Name name) { return share_with(name, first_row).second; });
  } else if (!inherited_) {
    constexpr std::uint32_t sample = 4096;
    const std::uint32_t latest = std::max(first_row + sample, groups.bound_rows()) - sample;
    const std::string tail = definitions_at_end(*source_.bytes, offset);
    dictionary_.inheritance().doubt([&](Name name) {
      return (!has_ended_any_ || share_with(name, latest).first) && !may_define(tail, name.text());
    });
  }
}

void RunTracker::continue_run(Batch& batch, Catalog::Editor& editor, std::uint64_t offset,
                              const RowGroups& groups, std::uint32_t first_row) {
  if (!has_read_ahead_) {
    if (!source_.request.inherited.empty()) doubt_guesses(offset, groups, first_row);
    has_read_ahead_ = dictionary_.inheritance().needs_globals();
    if (has_read_ahead_ || !inherited_)
      inherited_ = dictionary_.inherited_ahead(editor, file(editor), offset);
  }
  if (!has_read_ahead_ && !source_.request.inherited.empty()) {
    const Shape* last = nullptr;
    groups.for_each_shape(first_row, [&](const Shape& shape) {
      if (std::exchange(last, &shape) != &shape) covered_.insert(&shape);
    });
  }
  batch.add_span({{file(editor), {}}, batch.row_count, false, inherited_.value_or(nullptr)});
}

void RunTracker::end_run(Batch& batch, Catalog::Editor& editor, Record globals,
                         std::uint32_t end_row, std::uint64_t line) {
  const Run run{file(editor), globals};
  const Node* inherited = dictionary_.inheritance().chain(editor, run);
  if (inherited_) {
    refuse_missed_globals(*inherited_, inherited, line);
    inherited_.reset();
    covered_ = {};
    has_read_ahead_ = false;
  }
  batch.add_span({run, end_row, true, inherited});
  has_ended_any_ = true;
}

void RunTracker::refuse_missed_globals(const Node* given, const Node* due,
                                       std::uint64_t line) const {
  for (const Name name : source_.request.inherited) {
    const auto has_it = [&](const Shape* shape) { return is_plainly_in(*shape, name); };
    if (chain_holds(given, name) || !chain_holds(due, name) ||
        std::ranges::all_of(covered_, has_it))
      continue;
    throw MissedGlobal(
        fill_in("{}:{}", source_.label(), line),
        fill_in(
            "{} is both a global of this run and an attribute of its records, so those without it "
            "were read wrongly; query a copy made with --compact",
            excerpt(name.text())));
  }
}

}  // namespace caliq::text

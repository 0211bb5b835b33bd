#pragma once

#include "format/support/growing_array.hpp"
#include "query/aggregate/accumulator.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {

/// Calls `visit` with a function that gives the cells of a column as numbers of its own type.
template <class Visit>
void visit_numbers(Column column, const Visit& visit) {
  const auto as = [&](auto type) {
    visit(
        [cells = column.cells](std::size_t i) { return std::bit_cast<decltype(type)>(cells[i]); });
  };
  switch (column.type) {
    case Type::int64: return as(std::int64_t());
    case Type::real: return as(double());
    default: return as(std::uint64_t());
  }
}

/// An accumulator with a `State` for each group, which is trivially copyable, starts empty and has:
///
///   add(operands, begin, end)   takes in some records of a segment
///   merge(other)                takes in another state
///   finish()                    gives its Parts
///   visit_fields(visit)         calls `visit` with all its members, to save or load them
///
/// Only members that are named `key` and `value` may hold text.
template <class State>
class States final : public Accumulator {
 public:
  void resize(std::size_t groups) override { states_.resize(groups); }

  void update(const Operands& operands, std::span<const Stretch> stretches) override {
    for (const Stretch& stretch : stretches)
      states_[stretch.group].add(operands, stretch.begin, stretch.end);
  }

  void combine(const Accumulator& other, std::span<const Merge> merges) override {
    const GrowingArray<State>& sources = static_cast<const States&>(other).states_;
    constexpr std::size_t ahead = 24;
    for (std::size_t i = 0; i < merges.size(); ++i) {
      if (i + ahead < merges.size()) {
        const char* state = reinterpret_cast<const char*>(&states_[merges[i + ahead].into]);
        __builtin_prefetch(state);
        __builtin_prefetch(state + sizeof(State) - 1);
      }
      states_[merges[i].into].merge(sources[merges[i].from]);
    }
  }

  void save(StateWriter& out, std::uint32_t groups) override {
    for (State& state : std::span(states_).first(groups)) state.visit_fields(out);
  }

  void combine(StateReader& in, std::span<const std::uint32_t> targets) override {
    for (const std::uint32_t target : targets) {
      State state;
      state.visit_fields(in);
      states_[target].merge(state);
    }
  }

  void keep_text(Catalog& catalog) override {
    [[maybe_unused]] const auto keep = [&](Value& value) {
      if (is_text(value.type)) value = catalog.edit().keep(value);
    };
    for ([[maybe_unused]] State& state : states_) {
      if constexpr (requires { state.value; }) keep(state.value);
      if constexpr (requires { state.key; }) keep(state.key);
    }
  }

  [[nodiscard]] Parts finish(std::size_t group, double /*parameter*/) const override {
    return states_[group].finish();
  }

 private:
  GrowingArray<State> states_;
};

template <class State>
std::unique_ptr<Accumulator> make_states(std::size_t /*memory_budget*/) {
  return std::make_unique<States<State>>();
}

}  // namespace caliq

#include <cmath>

#include "format/support/hash.hpp"
#include "format/support/index_table.hpp"
#include "query/aggregate/accumulator.hpp"
#include "query/exec/state_stream.hpp"

namespace caliq {
namespace {

/// So that a number is the same whatever type it was stored as.
Value normalised(Value value) {
  if (value.type == Type::real) {
    const double real = value.real();
    if (std::isnan(real)) return Value::of(std::nan(""));
    if (real != std::floor(real) || real < -0x1p63 || real >= 0x1p64) return value;
    value = real < 0 ? Value::of(static_cast<std::int64_t>(real))
                     : Value::of(static_cast<std::uint64_t>(real));
  }
  return value.type == Type::int64 && value.integer() >= 0 ? Value::of(value.cell) : value;
}

/// One set for all groups, since most groups have few values.
class DistinctValues final : public Accumulator {
 public:
  void resize(std::size_t groups) override {
    counts_.resize(groups);
    if (groups > 0) return;
    entries_.clear();
    index_.clear();
    texts_.reset();
  }

  void update(const Operands& operands, std::span<const Stretch> stretches) override {
    const Column column = operands.columns[0];
    for (const Stretch& stretch : stretches) {
      for (std::uint32_t i = stretch.begin; i < stretch.end; ++i) {
        if (i == stretch.begin || column.cells[i] != column.cells[i - 1])
          add(stretch.group, normalised(column[i]));
      }
    }
  }

  void combine(const Accumulator& other, std::span<const Merge> merges) override {
    const auto& source = static_cast<const DistinctValues&>(other);
    std::vector<std::uint32_t> targets(source.counts_.size());
    for (const Merge& merge : merges) targets[merge.from] = merge.into;
    constexpr std::size_t ahead = 32;
    const GrowingArray<Entry>& entries = source.entries_;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + ahead < entries.size()) {
        const Entry& later = entries[i + ahead];
        index_.prefetch(hash_of(targets[later.group], later.value()));
      }
      if (i + ahead / 2 < entries.size()) {
        const Entry& later = entries[i + ahead / 2];
        __builtin_prefetch(entries_.data() +
                           index_.guess(hash_of(targets[later.group], later.value())));
      }
      add(targets[entries[i].group], entries[i].value());
    }
  }

  void save(StateWriter& out, std::uint32_t /*groups*/) override {
    out(entries_.size());
    for (const Entry& entry : entries_) out(entry.group, entry.value());
  }

  void combine(StateReader& in, std::span<const std::uint32_t> targets) override {
    for (std::uint64_t count = in.number(); count > 0; --count) {
      const std::uint32_t group = targets[in.number()];
      add(group, in.next<Value>());
    }
  }

  void keep_text(Catalog& /*catalog*/) override {}

  [[nodiscard]] Parts finish(std::size_t group, double /*parameter*/) const override {
    return {Value::of(counts_[group])};
  }

 private:
  struct Entry {
    Cell cell;
    std::uint32_t group;
    Type type;

    [[nodiscard]] Value value() const { return {type, cell}; }
  };

  [[gnu::always_inline]] void add(std::uint32_t group, Value value) {
    const bool is_string = is_text(value.type);
    const auto matches = [&](std::size_t index) {
      const Entry& entry = entries_[index];
      return entry.group == group &&
             (is_string ? is_text(entry.type) && entry.value().text() == value.text()
                        : entry.value() == value);
    };
    if (index_.intern(hash_of(group, value), matches) < entries_.size()) return;
    if (index_.size() == 1U << 31) throw Error("count_distinct takes at most 2,147,483,647 values");
    entries_.push_back(
        {is_string ? store_text(texts_, value.text()) : value.cell, group, value.type});
    ++counts_[group];
  }

  static std::uint32_t hash_of(std::uint32_t group, Value value) {
    const std::uint64_t word = is_text(value.type) ? hash_bytes(value.text()) : value.cell;
    return static_cast<std::uint32_t>(mix(mix(hash_seed, word), group));
  }

  std::vector<std::uint64_t> counts_;
  GrowingArray<Entry> entries_;
  IndexTable index_;
  Arena texts_;
};

std::unique_ptr<Accumulator> make_distinct_values(std::size_t /*memory_budget*/) {
  return std::make_unique<DistinctValues>();
}

}  // namespace

constinit const StateKind StateKind::distinct{make_distinct_values, false};

}  // namespace caliq

#include <algorithm>
#include <cmath>

#include "format/support/spool.hpp"
#include "query/aggregate/accumulator.hpp"
#include "query/exec/state_stream.hpp"
#include "query/expression/arithmetic.hpp"

namespace caliq {
namespace {

constexpr Cell top_bit = Cell{1} << 63;
constexpr std::size_t smallest_shared_chunk = 2048;
constexpr std::size_t most_gathered = 1 << 16;
constexpr int bucket_bits = 14;

/// The bits of a double, changed so that their unsigned order is the double's.
Cell to_key(Cell bits) {
  return bits ^ ((0 - (bits >> 63)) | top_bit);
}

double from_key(Cell key) {
  return std::bit_cast<double>((key & top_bit) != 0 ? key ^ top_bit : ~key);
}

using ValueChunk = std::vector<Cell>;

/// A group's values, in no order. A batch's large chunk is handed on rather than copied.
struct KeptNumbers {
  ValueChunk own;
  std::vector<std::shared_ptr<const ValueChunk>> shared;
  std::vector<std::pair<std::uint64_t, std::size_t>> spilled;  ///< offsets and counts
  std::uint64_t count = 0;
  Cell lowest = ~Cell{0};
  Cell highest = 0;

  /// For keys that are added.
  void note(std::span<const Cell> keys) {
    auto [low, high] = std::pair(lowest, highest);
    for (const Cell key : keys) {
      low = std::min(low, key);
      high = std::max(high, key);
    }
    lowest = low;
    highest = high;
    count += keys.size();
  }
};

class Percentiles final : public Accumulator {
 public:
  explicit Percentiles(std::size_t memory_budget) : memory_budget_(memory_budget) {}

  void resize(std::size_t groups) override { groups_.resize(groups); }

  void update(const Operands& operands, std::span<const Stretch> stretches) override {
    for (const auto& [begin, end, group] : stretches) {
      KeptNumbers& values = groups_[group];
      const bool is_large = end - begin >= smallest_shared_chunk;
      const auto large = is_large ? std::make_shared<ValueChunk>() : nullptr;
      ValueChunk& chunk = is_large ? *large : values.own;
      const std::size_t start = chunk.size();
      chunk.resize(start + end - begin);
      divide({operands.columns[0].type, operands.columns[0].cells + begin}, 1,
             std::span(chunk).subspan(start));
      const auto is_nan = [](Cell cell) { return std::isnan(std::bit_cast<double>(cell)); };
      if (operands.columns[0].type == Type::real)
        chunk.erase(
            std::remove_if(chunk.begin() + static_cast<std::ptrdiff_t>(start), chunk.end(), is_nan),
            chunk.end());
      const std::span<Cell> added = std::span(chunk).subspan(start);
      std::ranges::transform(added, added.begin(), to_key);
      values.note(added);
      if (is_large) values.shared.push_back(large);
    }
  }

  void combine(const Accumulator& other, std::span<const Merge> merges) override {
    const auto& source = static_cast<const Percentiles&>(other);
    if (source.spill_) spill_ = source.spill_;  // only the job's totals spill, into one file
    for (const Merge& merge : merges) {
      const KeptNumbers& from = source.groups_[merge.from];
      KeptNumbers& into = groups_[merge.into];
      into.own.insert(into.own.end(), from.own.begin(), from.own.end());
      into.shared.insert(into.shared.end(), from.shared.begin(), from.shared.end());
      into.spilled.insert(into.spilled.end(), from.spilled.begin(), from.spilled.end());
      into.count += from.count;
      into.lowest = std::min(into.lowest, from.lowest);
      into.highest = std::max(into.highest, from.highest);
      bytes_ += 2 * from.own.size() * sizeof(Cell);
      for (const auto& chunk : from.shared) bytes_ += chunk->size() * sizeof(Cell);
    }
    if (bytes_ > memory_budget_) spill();
  }

  /// A group is a row of arrays, of which the last is empty.
  void save(StateWriter& out, std::uint32_t groups) override {
    for (const KeptNumbers& values : std::span(groups_).first(groups)) {
      for_each_chunk(values, [&](std::span<const Cell> chunk) {
        for (std::size_t at = 0; at < chunk.size(); at += most_gathered)
          out.put_array(chunk.subspan(at, std::min(most_gathered, chunk.size() - at)));
      });
      out.put_array<Cell>({});
    }
  }

  void combine(StateReader& in, std::span<const std::uint32_t> targets) override {
    for (const std::uint32_t target : targets) {
      for (std::string_view bytes; !(bytes = in.text()).empty();) {
        const auto chunk = std::make_shared<ValueChunk>(bytes.size() / sizeof(Cell));
        std::memcpy(chunk->data(), bytes.data(), chunk->size() * sizeof(Cell));
        KeptNumbers& values = groups_[target];
        values.note(*chunk);
        if (chunk->size() >= smallest_shared_chunk) {
          values.shared.push_back(chunk);
        } else {
          values.own.insert(values.own.end(), chunk->begin(), chunk->end());
        }
        if ((bytes_ += bytes.size()) > memory_budget_) spill();
      }
    }
  }

  void keep_text(Catalog& /*catalog*/) override {}

  /// NumPy's default method, in its arithmetic.
  [[nodiscard]] Parts finish(std::size_t group, double percent) const override {
    const KeptNumbers& values = groups_[group];
    if (values.count == 0) return {};
    const double place = static_cast<double>(values.count - 1) * (percent / 100);
    const double fraction = place - std::floor(place);
    const auto [low, high] = neighbours_at(values, static_cast<std::uint64_t>(place));
    if (fraction == 0 || low == high) return {Value::of(low)};
    if (std::isinf(low) || std::isinf(high)) return {Value::of(low + high)};
    return {Value::of(fraction < 0.5 ? low + (high - low) * fraction
                                     : high - (high - low) * (1 - fraction))};
  }

 private:
  void spill() {
    if (!spill_) spill_ = std::make_shared<Spool<Cell>>();
    ValueChunk pending;
    const auto end = [&] { return spill_->size() + pending.size(); };
    for (KeptNumbers& values : groups_) {
      const std::uint64_t start = end();
      values.shared.push_back(std::make_shared<ValueChunk>(std::exchange(values.own, {})));
      for (const auto& chunk : std::exchange(values.shared, {})) {
        pending.insert(pending.end(), chunk->begin(), chunk->end());
        if (pending.size() < most_gathered) continue;
        spill_->append(pending);
        pending.clear();
      }
      if (end() > start) values.spilled.emplace_back(start, end() - start);
    }
    spill_->append(pending);
    bytes_ = 0;
  }

  template <class Visit>
  void for_each_chunk(const KeptNumbers& values, const Visit& visit) const {
    visit(values.own);
    for (const auto& chunk : values.shared) visit(*chunk);
    ValueChunk part;
    for (const auto& [offset, count] : values.spilled) {
      for (std::size_t done = 0; done < count; done += part.size()) {
        part.resize(std::min(count - done, most_gathered));
        spill_->read(offset + done, part);
        visit(part);
      }
    }
  }

  /// The values with this rank and the next. Each pass counts the values by their next bits and
  /// narrows the range to one bucket, so they are never sorted, moved, or all in memory.
  [[nodiscard]] std::pair<double, double> neighbours_at(const KeptNumbers& values,
                                                        std::uint64_t rank) const {
    Cell low = values.lowest;
    Cell span = values.highest - low;
    std::uint64_t inside = values.count;
    while (inside > most_gathered && span > 0) {
      const int shift = std::max(std::bit_width(span) - bucket_bits, 0);
      const Cell outside = (span >> shift) + 1;
      std::vector<std::uint64_t> counts(outside + 1);
      std::vector<Cell> bits(outside + 1);
      for_each_chunk(values, [&](const ValueChunk& chunk) {
        for (const Cell key : chunk) {
          const Cell bucket = key - low <= span ? (key - low) >> shift : outside;
          ++counts[bucket];
          bits[bucket] |= key - low;
        }
      });
      std::size_t bucket = 0;
      for (; rank >= counts[bucket]; ++bucket) rank -= counts[bucket];
      inside = counts[bucket];
      // No key in it has a bit that `bits` lacks, which ends the search at once for repeated
      // values.
      span = std::min(bits[bucket], span) - (Cell{bucket} << shift);
      low += Cell{bucket} << shift;
    }
    if (span == 0 && rank + 1 < inside) return {from_key(low), from_key(low)};

    ValueChunk gathered;
    Cell above = values.highest;
    for_each_chunk(values, [&](const ValueChunk& chunk) {
      for (const Cell key : chunk) {
        if (key - low <= span && span > 0) gathered.push_back(key);
        above = std::min(above, key > low + span ? key : above);
      }
    });
    if (span == 0) return {from_key(low), from_key(above)};
    const auto at = gathered.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(gathered.begin(), at, gathered.end());
    return {from_key(*at),
            from_key(at + 1 != gathered.end() ? *std::min_element(at + 1, gathered.end()) : above)};
  }

  std::size_t memory_budget_;
  std::size_t bytes_ = 0;
  std::vector<KeptNumbers> groups_;
  std::shared_ptr<Spool<Cell>> spill_;
};

std::unique_ptr<Accumulator> make_percentiles(std::size_t memory_budget) {
  return std::make_unique<Percentiles>(memory_budget);
}

}  // namespace

constinit const StateKind StateKind::percentiles{make_percentiles, true};

}  // namespace caliq

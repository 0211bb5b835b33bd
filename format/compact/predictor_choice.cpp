#include "format/compact/predictor_choice.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace caliq::compact {
namespace {

using Previous = Prediction::Previous;

constexpr std::size_t most_samples = 512;
/// A block of wide records has few of them, and must not be sampled nearly whole for each column.
constexpr std::size_t samples_per_block = 64 * most_samples;
constexpr std::size_t fewest_samples = 96;
constexpr std::size_t window_size = 32;
constexpr std::size_t glance_size = 24;
constexpr std::size_t source_reach = 48;

/// A prediction must win by these factors, because a reader pays for it.
constexpr double previous_handicap = 1.05;
constexpr double record_order_handicap = 1.15;
constexpr double source_handicap = 1.25;

struct Sample {
  std::uint32_t shape;
  std::uint32_t index;
  Cell value;
  std::array<Cell, 3> previous;  ///< by Previous
};

/// Null if records of this shape have no value in the stream.
const Cell* find_value(const Stream& stream, std::uint32_t shape, std::uint32_t index) {
  const std::vector<Layout::Part>& parts = stream.column->parts;
  const auto part = shape < parts.size() && parts[shape].shape == shape
                        ? parts.begin() + shape
                        : std::ranges::partition_point(
                              parts, [&](const Layout::Part& p) { return p.shape < shape; });
  return part != parts.end() && part->shape == shape ? &stream.values[part->offset + index]
                                                     : nullptr;
}

/// About how many bits byte planes of these take: their entropy, and a byte for each symbol.
double estimate_bits(std::span<const Cell> residuals) {
  static const auto count_log = [] {
    std::array<float, most_samples + 1> table{};
    for (std::size_t n = 1; n < table.size(); ++n)
      table[n] = static_cast<float>(n) * std::log2(static_cast<float>(n));
    return table;
  }();
  Cell used = 0;
  for (const Cell residual : residuals) used |= residual;
  double bits = 0;
  for (int shift = 0; shift < std::bit_width(used); shift += 8) {
    std::array<std::uint16_t, 256> counts{};
    for (const Cell residual : residuals) ++counts[residual >> shift & 0xff];
    bits += count_log[residuals.size()];
    for (const Cell residual : residuals) {
      const std::uint16_t count = std::exchange(counts[residual >> shift & 0xff], 0);
      if (count > 0) bits += 8 - count_log[count];
    }
  }
  return bits;
}

class Chooser {
 public:
  Chooser(std::span<const Stream> streams, const Layout& layout, Sequence sequence,
          std::span<const std::uint32_t> indexes)
      : streams_(streams),
        layout_(layout),
        sequence_(sequence),
        indexes_(indexes),
        sample_size_(
            std::clamp(samples_per_block / (streams.size() + 1), fewest_samples, most_samples)),
        chosen_(streams.size()),
        is_source_(streams.size()) {}

  std::vector<Prediction> choose_all() {
    for (std::uint32_t index = 0; index < streams_.size(); ++index) {
      chosen_[index] = choose(index);
      if (const auto source = chosen_[index].source) is_source_[*source] = true;
    }
    return std::move(chosen_);
  }

 private:
  Prediction choose(std::uint32_t index) {
    const Stream& stream = streams_[index];
    if (is_constant(stream.values)) return {};
    const bool is_dense = layout_.may_use_record_order(*stream.column);
    samples_.clear();
    if (is_dense) sample_records(stream);
    const bool has_record_order = !samples_.empty();
    if (!has_record_order) sample_stored(stream);

    Prediction best;
    double least = cost(best);
    const auto consider = [&](const Prediction& prediction, double handicap) {
      const double bits = least > 0 ? cost(prediction) * handicap : 0;
      if (bits < least) std::tie(best, least) = std::pair(prediction, bits);
    };
    consider({Previous::stored}, previous_handicap);
    if (has_record_order) consider({Previous::record}, record_order_handicap);
    for (const Previous previous : {Previous::none, Previous::record}) {
      if (is_source_[index] || (previous == Previous::record && !has_record_order)) break;
      if (const auto source = nearest_source(index, previous))
        consider({previous, source}, source_handicap);
    }
    return best;
  }

  void add_sample(const Stream& stream, std::uint32_t shape, std::uint32_t index, const Cell* value,
                  Cell in_record_before) {
    samples_.push_back({shape,
                        index,
                        *value,
                        {0, value != stream.values.data() ? value[-1] : *value, in_record_before}});
  }

  /// Short windows of neighbouring records, spread over the block.
  void sample_records(const Stream& stream) {
    const std::size_t stride =
        std::max(window_size, sequence_.size() / (sample_size_ / window_size));
    const Cell* before = nullptr;
    for (std::size_t start = 0; start < sequence_.size(); start += stride) {
      if (stride > window_size) before = nullptr;
      for (std::size_t row = start;
           row < std::min(start + window_size, sequence_.size()) && samples_.size() < sample_size_;
           ++row) {
        const Cell* value = find_value(stream, sequence_[row], indexes_[row]);
        if (value == nullptr) continue;
        if (before != nullptr) add_sample(stream, sequence_[row], indexes_[row], value, *before);
        before = value;
      }
    }
  }

  void sample_stored(const Stream& stream) {
    const std::vector<Layout::Part>& parts = stream.column->parts;
    auto part = parts.begin();
    for (std::size_t at = 0; at < stream.values.size();
         at += stream.values.size() / sample_size_ + 1) {
      while (at >= part->offset + layout_.shapes[part->shape].size) ++part;
      add_sample(stream, part->shape, static_cast<std::uint32_t>(at - part->offset),
                 &stream.values[at], 0);
    }
  }

  [[nodiscard]] Cell residual(const Sample& sample, const Prediction& prediction) const {
    const Cell* other = prediction.source
                            ? find_value(streams_[*prediction.source], sample.shape, sample.index)
                            : nullptr;
    return zigzag(sample.value - sample.previous[static_cast<std::size_t>(prediction.previous)] -
                  (other != nullptr ? *other : 0));
  }

  double cost(const Prediction& prediction) {
    residuals_.clear();
    const auto by_value = [](const Sample& a, const Sample& b) {
      return static_cast<std::int64_t>(a.value) < static_cast<std::int64_t>(b.value);
    };
    const Cell lowest =
        prediction.is_none() ? std::ranges::min_element(samples_, by_value)->value : 0;
    for (const Sample& sample : samples_)
      residuals_.push_back(prediction.is_none() ? sample.value - lowest
                                                : residual(sample, prediction));
    return estimate_bits(residuals_);
  }

  /// The stream that leaves the shortest residuals at a glance, if they are shorter than without.
  [[nodiscard]] std::optional<std::uint32_t> nearest_source(std::uint32_t index,
                                                            Previous previous) const {
    const auto length = [&](const Prediction& prediction, std::size_t enough) {
      std::size_t bits = 0;
      for (std::size_t i = 0; i < samples_.size() && bits < enough;
           i += samples_.size() / glance_size + 1) {
        bits += static_cast<std::size_t>(std::bit_width(residual(samples_[i], prediction)));
      }
      return bits;
    };
    std::optional<std::uint32_t> best;
    std::size_t least = length({previous}, ~std::size_t{0}) * 3 / 4;
    const std::size_t end = std::min(streams_.size(), index + source_reach);
    for (auto other =
             static_cast<std::uint32_t>(index - std::min<std::size_t>(index, source_reach));
         other < end; ++other) {
      if (other == index || chosen_[other].source) continue;
      if (const std::size_t bits = length({previous, other}, least); bits < least)
        std::tie(best, least) = std::pair(other, bits);
    }
    return best;
  }

  std::span<const Stream> streams_;
  const Layout& layout_;
  Sequence sequence_;
  std::span<const std::uint32_t> indexes_;
  std::size_t sample_size_;
  std::vector<Prediction> chosen_;
  std::vector<bool> is_source_;
  std::vector<Sample> samples_;
  std::vector<Cell> residuals_;
};

}  // namespace

std::vector<Prediction> choose_predictions(std::span<const Stream> streams, const Layout& layout,
                                           Sequence sequence,
                                           std::span<const std::uint32_t> indexes) {
  return Chooser(streams, layout, sequence, indexes).choose_all();
}

}  // namespace caliq::compact

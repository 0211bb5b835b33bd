#pragma once

#include <span>
#include <vector>

#include "format/compact/integers.hpp"

namespace caliq::compact {

/// The prediction that leaves least of each stream, judged on a sample of its values.
/// `indexes` says which of its shape's records each record is.
std::vector<Prediction> choose_predictions(std::span<const Stream> streams, const Layout& layout,
                                           Sequence sequence,
                                           std::span<const std::uint32_t> indexes);

}  // namespace caliq::compact

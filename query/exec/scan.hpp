#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "query/exec/stage.hpp"

namespace caliq {

/// Calls come from any thread, one at a time.
struct ScanObserver {
  std::function<void(const Input& input)> opened;
  /// In stored bytes. The total is 0 if an input's size is unknown.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

/// Reads the inputs, in order, into a stage. A large input is shared among the threads chunk by
/// chunk; small ones go to a thread several at a time, as one batch.
InputExtent scan(const Job& job, std::span<const Input> inputs, const ReadRequest& request,
                 Stage& stage, const ScanObserver& observer = {});

/// Reads every value of every input, and removes those with a fault, with a warning for each.
void remove_bad_inputs(const Job& job, std::vector<Input>& inputs, bool salvage);

/// The inputs that paths stand for, in order; standard input if there are no paths.
std::vector<Input> find_inputs(std::span<const std::string> paths, unsigned threads);

}  // namespace caliq

#pragma once

#include <functional>
#include <memory>

#include "python/native/module.hpp"
#include "query/query.hpp"

namespace caliq::python {

/// What a call says about reading. Zero stands for the default.
struct Reading {
  unsigned threads = 0;
  bool skips_bad_files = false;
  bool salvages = false;
  std::size_t memory_limit = 0;
  nb::callable warn;
};

using Work = std::function<void(const ReadOptions& options)>;

/// Runs `work` on a thread of its own, and waits without the GIL. Then it passes on the warnings,
/// and the error if there is one.
///
/// If a signal handler raises, as for Ctrl-C, so does this. The work is told to stop, but may be in
/// the middle of a sort, or waiting for a pipe. So it must own all that it uses, and no Python
/// object.
void run_work(const Reading& reading, Work work);

/// The same for work that gives a value.
template <class Compute>
auto compute(const Reading& reading, Compute work) {
  auto result = std::make_shared<std::invoke_result_t<Compute&, const ReadOptions&>>();
  run_work(reading, [result, work = std::move(work)](const ReadOptions& options) mutable {
    *result = work(options);
  });
  return result;
}

/// Throws if the work has been told to stop.
inline void stop_if_interrupted(const ReadOptions& options) {
  options.observer.progress(0, 0);
}

}  // namespace caliq::python

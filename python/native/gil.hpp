#pragma once

#include <unistd.h>

#include "python/native/module.hpp"

namespace caliq::python {

/// Other Python threads run for as long as this lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  /// Before 3.14, a Python that is ending unwinds any daemon thread that wants the GIL back. That
  /// would abort the process at the first `noexcept`, so the thread waits here for the end.
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace caliq::python

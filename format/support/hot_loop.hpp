#pragma once

#include <climits>  // for __GLIBC__

/// Marks a function that is compiled twice, and chosen when the program starts: for every x86-64,
/// and for those with AVX2 and the bit instructions. So one binary runs on login and compute nodes.
/// One that can throw, even for lack of memory, must be called through `may_throw`.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && \
    !defined(__SANITIZE_THREAD__)
#define CALIQ_HOT_LOOP [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#define CALIQ_OPAQUE [[gnu::noipa]]
#else
#define CALIQ_HOT_LOOP
#define CALIQ_OPAQUE
#endif

namespace caliq {

/// For a call of a hot loop that may throw. GCC 12 takes every such call never to, and drops the
/// handlers around it, so that an exception would end the program.
CALIQ_OPAQUE auto may_throw(const auto& call) {
  return call();
}

}  // namespace caliq

#pragma once

#include <climits>  // for __GLIBC__

/// Marks a function that is compiled twice, and chosen when the program starts: for every x86-64,
/// and for those with AVX2 and the bit instructions. So one binary runs on login and compute nodes.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define CALIQ_HOT_LOOP [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define CALIQ_HOT_LOOP
#endif

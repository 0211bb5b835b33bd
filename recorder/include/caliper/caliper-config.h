#ifndef CALIQ_CALIPER_CONFIG_H
#define CALIQ_CALIPER_CONFIG_H

/* The release of Caliper whose interface these headers follow. */
#define CALIPER_MAJOR_VERSION 2
#define CALIPER_MINOR_VERSION 15
#define CALIPER_PATCH_VERSION 0
#define CALIPER_VERSION "2.15.0"

/* That header is installed only by a build with MPI. */
#ifdef __has_include
#if __has_include("caliq-with-mpi.h")
#include "caliq-with-mpi.h"
#endif
#endif

/* For code that wants caliq's additions where it has them. */
#define CALIPER_IS_CALIQ 1

/* The library exports C functions alone, and the C++ classes are inline on top of them. Each is
 * declared as `CALIQ_API type name(...) CALIQ_OR(result)`, which under CALI_DISABLE defines a
 * function that returns `result` and does nothing. */
#ifdef CALI_DISABLE
#define CALIQ_API static inline __attribute__((unused))
#define CALIQ_OR(result) \
  {                      \
    return result;       \
  }
#define CALIQ_PUSH_WARNINGS_ \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")
#define CALIQ_POP_WARNINGS_ _Pragma("GCC diagnostic pop")
#else
/* Calling without the stub of the procedure linkage table saves a jump on each annotation. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) && !defined(__CUDACC__) && \
    !defined(__INTEL_COMPILER) && defined(__x86_64__) && __GNUC__ >= 6
#define CALIQ_API __attribute__((visibility("default"), noplt))
#else
#define CALIQ_API __attribute__((visibility("default")))
#endif
#define CALIQ_OR(result) ;
#define CALIQ_PUSH_WARNINGS_
#define CALIQ_POP_WARNINGS_
#endif

#define CALIQ_NOTHING

#ifdef __cplusplus
#define CALIQ_BEGIN_C CALIQ_PUSH_WARNINGS_ extern "C" {
#define CALIQ_END_C \
  }                 \
  CALIQ_POP_WARNINGS_
#else
#define CALIQ_BEGIN_C CALIQ_PUSH_WARNINGS_
#define CALIQ_END_C CALIQ_POP_WARNINGS_
#endif

#endif

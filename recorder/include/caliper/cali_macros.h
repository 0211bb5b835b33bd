#ifndef CALIQ_CALI_MACROS_H
#define CALIQ_CALI_MACROS_H

#include "cali_annotations.h"

#ifdef __cplusplus
#include "Annotation.h"
#endif

#define CALIQ_PASTE_(a, b) a##b
#define CALIQ_PASTE(a, b) CALIQ_PASTE_(a, b)
#define CALIQ_QUOTE_(text) #text
#define CALIQ_QUOTE(text) CALIQ_QUOTE_(text)
#define CALIQ_HERE __FILE__ ":" CALIQ_QUOTE(__LINE__)

/* Under CALI_DISABLE an argument is not evaluated, yet counts as used. */
#ifdef CALI_DISABLE
#define CALIQ_IF_ENABLED(expression, otherwise) (0 ? (expression) : (otherwise))
#else
#define CALIQ_IF_ENABLED(expression, otherwise) (expression)
#endif
#define CALIQ_DO(call) CALIQ_IF_ENABLED(call, (void)0)
#define CALIQ_NAME(name) CALIQ_IF_ENABLED(name, "")

#define CALI_MARK_BEGIN(name) CALIQ_DO(cali_begin_region(name))
#define CALI_MARK_END(name) CALIQ_DO(caliq_end(name, CALIQ_HERE, CALIQ_REGION))
#define CALI_MARK_FUNCTION_BEGIN CALI_MARK_BEGIN(__func__)
#define CALI_MARK_FUNCTION_END CALI_MARK_END(__func__)
#define CALI_MARK_PHASE_BEGIN(name) CALIQ_DO(cali_begin_phase(name))
#define CALI_MARK_PHASE_END(name) CALIQ_DO(caliq_end(name, CALIQ_HERE, CALIQ_PHASE))
#define CALI_MARK_COMM_REGION_BEGIN(name) CALIQ_DO(cali_begin_comm_region(name))
#define CALI_MARK_COMM_REGION_END(name) CALIQ_DO(caliq_end(name, CALIQ_HERE, CALIQ_COMM_REGION))

#define CALI_WRAP_STATEMENT(name, statement) \
  CALI_MARK_BEGIN(name);                     \
  statement;                                 \
  CALI_MARK_END(name)

/* `loop` is an identifier that ties a loop to its iterations. */
#define CALI_MARK_LOOP_BEGIN(loop, name)                     \
  CALIQ_DO(cali_begin_string(CALIQ_LOOP, name));             \
  cali_id_t caliq_iteration_##loop __attribute__((unused)) = \
      cali_make_loop_iteration_attribute(CALIQ_NAME(name))
#define CALI_MARK_LOOP_END(loop) CALIQ_DO(caliq_end(NULL, CALIQ_HERE, CALIQ_LOOP))
#define CALI_MARK_ITERATION_BEGIN(loop, number) \
  CALIQ_DO(cali_begin_int64(caliq_iteration_##loop, (int64_t)(number)))
#define CALI_MARK_ITERATION_END(loop) CALIQ_DO(caliq_end(NULL, CALIQ_HERE, caliq_iteration_##loop))

#ifdef __cplusplus
#define CALI_CXX_MARK_FUNCTION const cali::Function caliq_function(__func__)
#define CALI_CXX_MARK_SCOPE(name) \
  const cali::ScopeAnnotation CALIQ_PASTE(caliq_scope_, __LINE__)(CALIQ_NAME(name))
#define CALI_CXX_MARK_LOOP_BEGIN(loop, name) cali::Loop caliq_loop_##loop(CALIQ_NAME(name))
#define CALI_CXX_MARK_LOOP_END(loop) caliq_loop_##loop.end()
#define CALI_CXX_MARK_LOOP_ITERATION(loop, number)    \
  const cali::Loop::Iteration caliq_iteration_##loop( \
      caliq_loop_##loop.iteration(CALIQ_IF_ENABLED(static_cast<int64_t>(number), 0)))
#endif

#endif

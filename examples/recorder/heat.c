/* Heat in a rod, annotated in C. Try: heat_c 'runtime-report(region.count),loop-report' */

#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <stdio.h>

enum { cells = 100, steps = 50 };

static void advance(double* rod) {
  CALI_MARK_BEGIN("relax");
  for (int i = 1; i + 1 < cells; ++i) rod[i] = (rod[i - 1] + rod[i + 1]) / 2;
  CALI_MARK_END("relax");
}

int main(int argc, char** argv) {
  cali_ConfigManager manager;
  cali_ConfigManager_new(&manager);
  if (argc > 1) cali_ConfigManager_add(&manager, argv[1]);
  if (cali_ConfigManager_error(&manager)) {
    cali_SHROUD_array message = {{NULL, 0}, {""}, 0, 0, 0, 0, {0}};
    cali_ConfigManager_error_msg_bufferify(&manager, &message);
    fprintf(stderr, "%s\n", message.addr.ccharp);
    cali_SHROUD_memory_destructor(&message.cxx);
    return 2;
  }
  cali_ConfigManager_start(&manager);
  cali_set_global_int_byname("cells", cells);

  double rod[cells] = {100};
  CALI_MARK_FUNCTION_BEGIN;
  CALI_MARK_LOOP_BEGIN(time, "time steps");
  for (int step = 0; step < steps; ++step) {
    CALI_MARK_ITERATION_BEGIN(time, step);
    advance(rod);
    CALI_MARK_ITERATION_END(time);
  }
  CALI_MARK_LOOP_END(time);
  CALI_MARK_FUNCTION_END;

  printf("middle: %g\n", rod[cells / 2]);
  cali_ConfigManager_flush(&manager);
  cali_ConfigManager_delete(&manager);
  return 0;
}

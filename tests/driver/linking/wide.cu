#include "widths.h"

__device__ Widths measure_wide() { return measure(); }

void run_wide() {
  launch_report();
  printf("host %d\n", asked_width());
}

#include "widths.h"

#ifdef __CUDACC_RDC__
__global__ void both() {
  show("caller", measure());
  show("callee", measure_wide());
}
#endif

int main() {
#ifdef __CUDACC_RDC__
  both<<<1, 64>>>();
#endif
  launch_report();
  printf("host %d\n", asked_width());
  run_wide();
  return cudaDeviceSynchronize();
}

__device__ int other_width();
int run_b();

__global__ void both(int* out) { *out = other_width() + __shfl_sync(~0ull, warpSize, 0); }

int main() {
  int* out;
  cudaMalloc(&out, sizeof *out);
  both<<<1, 64>>>(out);
  return run_b();
}

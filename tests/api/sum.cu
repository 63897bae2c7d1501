__device__ int first = 0;

// Right at any width if `lanes` is 0.
__global__ void total(const float* values, float* out, int lanes) {
  float sum = values[first + blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = (lanes ? lanes : warpSize) / 2; step > 0; step /= 2)
    sum += __shfl_down_sync(~0ull, sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(out, sum);
}

__global__ void vote(unsigned* out) { *out = __ballot_sync(0xffffffff, 1); }

int main(int count, char**) {
  float* values;
  cudaMalloc(&values, 64 * sizeof(float));
  cudaMemset(values, 0, 64 * sizeof(float));
  total<<<count, 64>>>(values, values, 0);
  return cudaDeviceSynchronize();
}

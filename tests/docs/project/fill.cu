// Writes past the end of its array.
__device__ void put(int* out, int i) { out[i] = i; }
__global__ void fill(int* out) { put(out, threadIdx.x); }
int main() {
  int* out;
  cudaMalloc(&out, 40 * sizeof *out);
  fill<<<1, 64>>>(out);
  return cudaDeviceSynchronize();
}

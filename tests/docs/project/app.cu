__global__ void width(int* out) { *out = warpSize; }

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof *out);
  width<<<1, 1>>>(out);
  return cudaDeviceSynchronize() || *out < 8;
}

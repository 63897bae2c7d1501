// Kernels for which one choice of the cost model is clearly right. None is launched.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void chain(float* x, int n) {
  float sum = 1;
  for (int k = 0; k < n; ++k) sum = sum * x[THREAD] + 0.5f;
  x[THREAD] = sum;
}

__global__ void sparse_row(float* y, const int* starts, const int* columns, const float* x) {
  float sum = 0;
  for (int j = starts[THREAD]; j < starts[THREAD + 1]; ++j) sum += x[j] * x[columns[j]];
  y[THREAD] = sum;
}

// The inner loop only gathers and scatters, but few threads come to it.
__global__ void cold_loop(int* lists, const int* keys, int n) {
  const int key = keys[THREAD];
  for (int j = 0; j < n; ++j) {
    if ((keys[j] - key) * (keys[j] - key) > 9) continue;
    for (int k = lists[key]; k > 0; --k) lists[key + k] = lists[key + k - 1];
  }
}

template <class Entry> __device__ void substitute(unsigned char* state, const Entry* table, int n) {
  unsigned char a = state[THREAD], b = 1, c = 2, d = 3;
  for (int round = 0; round < n; ++round) {
    const unsigned char e = table[a] ^ table[256 + b], f = table[b] ^ table[256 + c];
    const unsigned char g = table[c] ^ table[256 + d], h = table[d] ^ table[256 + a];
    a = e, b = f, c = g, d = h;
  }
  state[THREAD] = a + b + c + d;
}

__global__ void byte_table(unsigned char* state, const unsigned char* table, int n) {
  substitute(state, table, n);
}

__global__ void tile(float* out, const float* in, int n) {
  __shared__ float cells[16][17];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  cells[threadIdx.y][threadIdx.x] = in[y * n + x];
  __syncthreads();
  out[y * n + x] = cells[15 - threadIdx.y][threadIdx.x];
}

int main() {}

// A table of 200 instances, as libraries have them: a normalisation of rows for each type, length of
// row and activation. The arguments are the numbers of those to launch.
#include <cuda_fp16.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

constexpr int kThreads = 128;

__device__ float warp_sum(float value) {
    for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0ull, value, step);
    return value;
}

template <int activation> __device__ float activate(float x) {
    if constexpr (activation == 1) return fmaxf(x, 0);
    if constexpr (activation == 2) return x / (1 + __expf(-x));
    if constexpr (activation == 3) return x * x;
    if constexpr (activation == 4) return x > 0 ? x : 0.1f * x;
    return x;
}

template <class T, int columns, int activation>
__global__ void normalize(const void* input, void* output, const float* weights) {
    __shared__ float partial[32];
    const T* in = static_cast<const T*>(input) + blockIdx.x * columns;
    T* out = static_cast<T*>(output) + blockIdx.x * columns;
    float squares = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x) squares += float(in[i]) * float(in[i]);
    squares = warp_sum(squares);
    const int lane = threadIdx.x % warpSize;
    if (lane == 0) partial[threadIdx.x / warpSize] = squares;
    __syncthreads();
    squares = warp_sum(lane < blockDim.x / warpSize ? partial[lane] : 0);
    const float scale = rsqrtf(squares / columns + 1e-6f);
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        out[i] = T(activate<activation>(float(in[i]) * scale * weights[i]));
}

template <int n> using Type = std::tuple_element_t<n % 4, std::tuple<float, __half, double, int>>;

template <int... n> void launch(int chosen, float* memory, std::integer_sequence<int, n...>) {
    void (*table[])(const void*, void*, const float*) = {
        normalize<Type<n>, (n / 20 + 1) * 96, n / 4 % 5>...};
    table[chosen]<<<2, kThreads>>>(memory, memory + 4096, memory + 8192);
}

int main(int count, char** arguments) {
    float* memory;
    cudaMalloc(&memory, 1 << 16);
    cudaMemset(memory, 0, 1 << 16);
    for (int i = 1; i < count; ++i)
        launch(atoi(arguments[i]), memory, std::make_integer_sequence<int, 200>());
    const cudaError_t error = cudaDeviceSynchronize();
    puts(cudaGetErrorName(error));
    return error != cudaSuccess;
}

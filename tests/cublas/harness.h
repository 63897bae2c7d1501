// Small whole numbers keep every sum exact, so any correct library prints the same.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>

#include <vector>

template <class T> T number(double x, double = 0) { return T(float(x)); }
template <> cuComplex number(double x, double y) { return {float(x), float(y)}; }
template <> cuDoubleComplex number(double x, double y) { return {x, y}; }

template <class T> double weight(T x) { return float(x); }
double weight(cuComplex z) { return z.x + 3 * z.y; }
double weight(cuDoubleComplex z) { return z.x + 3 * z.y; }

template <class T> struct Buffer {
  explicit Buffer(const std::vector<T>& host) : size(host.size()) {
    cudaMalloc(&data, size * sizeof(T));
    cudaMemcpy(data, host.data(), size * sizeof(T), cudaMemcpyHostToDevice);
  }
  explicit Buffer(unsigned seed, double unit = 1) : Buffer(pattern(seed, unit)) {}
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data); }

  static std::vector<T> pattern(unsigned seed, double unit = 1) {
    auto next = [&] { return unit * (int((seed = seed * 1664525 + 1013904223) >> 16) % 5 - 2); };
    std::vector<T> host;
    while (host.size() < 1024) {
      double real = next();
      host.push_back(number<T>(real, next()));
    }
    return host;
  }

  std::vector<T> fetch() const {
    std::vector<T> host(size);
    cudaMemcpy(host.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost);
    return host;
  }

  // Covers the padding too, which no routine may write.
  double digest() const {
    double sum = 0, place = 0;
    for (T x : fetch()) sum += ++place * weight(x);
    return sum;
  }

  operator T*() const { return data; }

  T* data;
  size_t size;
};

// Two matrices within a buffer, the later one first.
template <class T> struct List : Buffer<T*> {
  explicit List(T* start) : Buffer<T*>(std::vector<T*>{start + 512, start}) {}
};

cublasHandle_t handle;
cublasLtHandle_t lt;
constexpr auto N = CUBLAS_OP_N, Tr = CUBLAS_OP_T, H = CUBLAS_OP_C;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
constexpr auto kLeft = CUBLAS_SIDE_LEFT, kRight = CUBLAS_SIDE_RIGHT;
constexpr auto kUnit = CUBLAS_DIAG_UNIT, kGeneral = CUBLAS_DIAG_NON_UNIT;

// The descriptors of a product of cuBLASLt.
struct Matmul {
  Matmul(cudaDataType type, int m, int n, int k, cublasOperation_t transa = N,
         cublasOperation_t transb = N) {
    bool is_double = type == CUDA_R_64F;
    cublasLtMatmulDescCreate(&operation, is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                             is_double ? type : CUDA_R_32F);
    set(CUBLASLT_MATMUL_DESC_TRANSA, transa).set(CUBLASLT_MATMUL_DESC_TRANSB, transb);
    cublasLtMatrixLayoutCreate(&a, type, transa ? k : m, transa ? m : k, 24);
    cublasLtMatrixLayoutCreate(&b, type, transb ? n : k, transb ? k : n, 24);
    cublasLtMatrixLayoutCreate(&c, type, m, n, 24);
    cublasLtMatrixLayoutCreate(&d, type, m, n, 24);
  }

  template <class V> Matmul& set(cublasLtMatmulDescAttributes_t attribute, V value) {
    if (int status = cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value))
      printf("  attribute %d: %d\n", attribute, status);
    return *this;
  }

  // `which` has the letters of the layouts.
  template <class V>
  Matmul& set(const char* which, cublasLtMatrixLayoutAttribute_t attribute, V value) {
    cublasLtMatrixLayout_t all[] = {a, b, c, d};
    for (; *which; ++which)
      if (int status =
              cublasLtMatrixLayoutSetAttribute(all[*which - 'a'], attribute, &value, sizeof value))
        printf("  attribute %d: %d\n", attribute, status);
    return *this;
  }

  cublasStatus_t run(const void* alpha, const void* A, const void* B, const void* beta,
                     const void* C, void* D, cudaStream_t stream = nullptr) {
    static Buffer<char> workspace(std::vector<char>(1 << 20));
    return cublasLtMatmul(lt, operation, alpha, A, a, B, b, beta, C, c, D, d, nullptr, workspace,
                          workspace.size, stream);
  }

  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t a, b, c, d;
};

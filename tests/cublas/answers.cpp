// What each routine computes.
#include <math.h>

#include <atomic>
#include <type_traits>

#include "harness.h"

// Each call gets a fresh C, and prints its status and what is then in C.
#define SHOW(function, ...)                               \
  {                                                       \
    Buffer<Out> C(3);                                     \
    List<Out> Cs(C);                                      \
    int status = function(handle, __VA_ARGS__);           \
    printf("%s %d %.12g\n", #function, status, C.digest()); \
  }
#define FIND(Result, function, ...)                            \
  {                                                            \
    Result result = {};                                        \
    int status = function(handle, __VA_ARGS__, &result);       \
    printf("%s %d %.5g\n", #function, status, weight(result)); \
  }

#define OPERANDS(T, Real)                                                         \
  using Out = T;                                                                  \
  Buffer<T> A(1), B(2);                                                           \
  List<T> As(A), Bs(B);                                                           \
  const T alpha = number<T>(2, 1), beta = number<T>(-1, 2), zero = number<T>(0); \
  const Real two = 2, three = 3;

#define GEMMS(X)                                                                            \
  for (auto transa : {N, Tr, H})                                                            \
    for (auto transb : {N, H})                                                              \
      SHOW(cublas##X##gemm, transa, transb, 5, 4, 3, &alpha, A, 6, B, 7, &beta, C, 8)       \
  SHOW(cublas##X##gemm, N, N, 5, 4, 0, &alpha, A, 6, B, 7, &beta, C, 8)                     \
  SHOW(cublas##X##gemm, N, N, 5, 4, 3, &zero, A, 6, B, 7, &zero, C, 8)                      \
  SHOW(cublas##X##gemmBatched, Tr, N, 5, 4, 3, &alpha, As, 6, Bs, 7, &beta, Cs, 8, 2)       \
  SHOW(cublas##X##gemmStridedBatched, N, Tr, 5, 4, 3, &alpha, A, 6, 0, B, 7, 40, &zero, C, 8, 64, 3)

#define EVERY_TYPE(X, x, Magnitude, ByReal, Real)                                                 \
  FIND(int, cublasI##x##amax, 9, A + 2, 3)                                                        \
  FIND(int, cublasI##x##amin, 9, A + 1, 2)                                                        \
  FIND(Real, cublas##Magnitude##asum, 9, A, 2)                                                    \
  FIND(Real, cublas##Magnitude##nrm2, 9, A, 2)                                                    \
  SHOW(cublas##X##copy, 9, A, -2, C, 3)                                                           \
  SHOW(cublas##X##swap, 9, C + 100, 1, C, -2)                                                     \
  SHOW(cublas##X##scal, 9, &alpha, C, 2)                                                          \
  SHOW(cublas##ByReal##scal, 9, &three, C, 1)                                                     \
  SHOW(cublas##X##axpy, 9, &alpha, A, 2, C, -1)                                                   \
  SHOW(cublas##ByReal##rot, 9, C, 1, C + 100, 2, &two, &three)                                    \
  for (auto trans : {N, Tr, H})                                                                   \
    SHOW(cublas##X##gemv, trans, 5, 3, &alpha, A, 6, B, -2, &beta, C, 2)                          \
  SHOW(cublas##X##gemvBatched, N, 5, 3, &alpha, As, 6, Bs, 1, &zero, Cs, 1, 2)                    \
  SHOW(cublas##X##gemvStridedBatched, Tr, 5, 3, &alpha, A, 6, 20, B, 1, 9, &beta, C, 1, 8, 3)     \
  SHOW(cublas##X##trmv, kUpper, H, kGeneral, 4, A, 6, C, 2)                                       \
  SHOW(cublas##X##trsv, kLower, N, kUnit, 4, A, 6, C, 1)                                          \
  GEMMS(X)                                                                                        \
  SHOW(cublas##X##symm, kRight, kLower, 5, 4, &alpha, A, 6, B, 7, &beta, C, 8)                    \
  SHOW(cublas##X##syrk, kUpper, Tr, 5, 3, &alpha, A, 6, &beta, C, 8)                              \
  SHOW(cublas##X##trmm, kLeft, kUpper, N, kGeneral, 5, 4, &alpha, A, 6, B, 7, C, 8)               \
  SHOW(cublas##X##trsm, kLeft, kLower, H, kUnit, 4, 3, &alpha, A, 6, C, 8)                        \
  SHOW(cublas##X##trsmBatched, kRight, kUpper, N, kUnit, 4, 3, &alpha, As, 6, Cs, 8, 2)           \
  SHOW(cublas##X##geam, H, N, 35, 4, &alpha, A, 6, &beta, C, 40, C, 40)                           \
  SHOW(cublas##X##geam, N, Tr, 5, 4, &zero, nullptr, 6, &beta, B, 7, C, 8)                        \
  for (auto side : {kLeft, kRight}) SHOW(cublas##X##dgmm, side, 5, 4, A, 6, B, -2, C, 8)

#define REAL(X, x, T)                                                     \
  {                                                                       \
    OPERANDS(T, T)                                                        \
    EVERY_TYPE(X, x, X, X, T)                                             \
    FIND(T, cublas##X##dot, 9, A, 2, B, -1)                               \
    SHOW(cublas##X##ger, 5, 3, &alpha, A, 1, B, 2, C, 8)                  \
    SHOW(cublas##X##symv, kLower, 5, &alpha, A, 6, B, 1, &beta, C, 1)     \
    SHOW(cublas##X##syr, kUpper, 5, &alpha, A, 2, C, 8)                   \
  }
#define COMPLEX(X, x, Magnitude, ByReal, T, Real)                               \
  {                                                                             \
    OPERANDS(T, Real)                                                           \
    EVERY_TYPE(X, x, Magnitude, ByReal, Real)                                   \
    FIND(T, cublas##X##dotu, 9, A, 2, B, 1)                                     \
    FIND(T, cublas##X##dotc, 9, A, 2, B, 1)                                     \
    SHOW(cublas##X##geru, 5, 3, &alpha, A, 1, B, 2, C, 8)                       \
    SHOW(cublas##X##gerc, 5, 3, &alpha, A, 1, B, 2, C, 8)                       \
    SHOW(cublas##X##hemv, kLower, 5, &alpha, A, 6, B, 1, &beta, C, 1)           \
    SHOW(cublas##X##her, kUpper, 5, &two, A, 2, C, 8)                           \
    SHOW(cublas##X##hemm, kLeft, kUpper, 5, 4, &alpha, A, 6, B, 7, &beta, C, 8) \
    SHOW(cublas##X##herk, kLower, H, 5, 3, &two, A, 6, &three, C, 8)            \
  }

template <class In, class Out, class Scale>
void mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  printf("%d and %d, computed as %d\n", in, out, compute);
  Buffer<In> A(1), B(2);
  List<In> As(A), Bs(B);
  const Scale alpha = number<Scale>(2), beta = number<Scale>(-1);
  const auto algo = CUBLAS_GEMM_DEFAULT_TENSOR_OP;
  SHOW(cublasGemmEx, Tr, N, 8, 4, 4, &alpha, A, in, 8, B, in, 12, &beta, C, out, 12, compute, algo)
  SHOW(cublasGemmBatchedEx, Tr, N, 8, 4, 4, &alpha, (void**)As.data, in, 8, (void**)Bs.data, in, 12,
       &beta, (void**)Cs.data, out, 12, 2, compute, algo)
  SHOW(cublasGemmStridedBatchedEx, Tr, N, 8, 4, 4, &alpha, A, in, 8, 64, B, in, 12, 0, &beta, C,
       out, 12, 64, 3, compute, algo)
}

template <class Out> void narrow(cudaDataType type) {
  Buffer<Out> A(1), B(2);
  const float alpha = 2, beta = -1;
  const auto wide = CUDA_R_32F;
  SHOW(cublasAxpyEx, 9, &alpha, wide, A, type, -2, C, type, 3, wide)
  SHOW(cublasScalEx, 9, &alpha, wide, C, type, 2, wide)
  SHOW(cublasSgemmEx, N, Tr, 5, 4, 3, &alpha, A, type, 6, B, type, 7, &beta, C, type, 8)
  SHOW(cublasGemmEx, N, N, 5, 4, 3, &alpha, A, type, 6, B, type, 7, &beta, C, type, 8, wide,
       CUBLAS_GEMM_DEFAULT)
  Out dot = {}, norm = {};
  cublasDotEx(handle, 9, A, type, 1, B, type, 2, &dot, type, wide);
  cublasNrm2Ex(handle, 9, A, type, 1, &norm, type, wide);
  printf("dot %g, norm %g\n", weight(dot), weight(norm));
}

void not_a_number() {
  const float one = 1, zero = 0;
  Buffer<float> A(1), nans(std::vector<float>(64, NAN)), C(nans.fetch()), y(nans.fetch());
  cublasSgemm(handle, N, N, 8, 8, 3, &one, A, 8, A, 8, &zero, C, 8);
  cublasSgemm(handle, N, N, 8, 8, 3, &zero, nans, 8, nans, 8, &one, C, 8);
  cublasSgemv(handle, N, 64, 3, &one, A, 64, A, 1, &zero, y, 1);
  cublasSscal(handle, 1, &zero, nans, 1);
  printf("zero hides NaN: %g %g, but not from scal: %d\n", C.digest(), y.digest(),
         int(isnan(nans.fetch()[0])));
}

void copies() {
  Buffer<float> C(3);
  std::vector<float> from = Buffer<float>::pattern(1), to(1024);
  cublasSetVector(9, 4, from.data(), 2, C, 3);
  cublasSetMatrix(5, 4, 4, from.data(), 6, C + 100, 8);
  cublasSetVectorAsync(9, 4, from.data(), 1, C + 200, 1, nullptr);
  cublasGetMatrixAsync(4, 4, 4, C, 4, to.data(), 4, nullptr);
  cublasGetVector(9, 4, C + 100, 3, to.data() + 50, 2);
  printf("copies %g %g\n", C.digest(), Buffer<float>(to).digest());
}

void streams_and_graphs() {
  cudaStream_t stream, other;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  Buffer<float> A(1), B(2), C(3), scalars(std::vector<float>{2, -1, 0});
  float alpha = 1, beta = 1;
  cublasSetStream(handle, stream);
  auto multiply = [&](const float* alpha, const float* beta) {
    return cublasSgemm(handle, N, N, 5, 4, 3, alpha, A, 6, B, 7, beta, C, 8);
  };
  multiply(&alpha, &beta);  // a GPU loads the kernel here, which would wait for the gate below
  cudaDeviceSynchronize();

  // While a stream is held up, its calls wait, keep their scalars, and let other streams run.
  static std::atomic<bool> is_open{false};
  cudaLaunchHostFunc(stream, [](void*) { while (!is_open) {} }, nullptr);
  multiply(&alpha, &beta);
  alpha = 100;
  printf("held up: %g\n", C.digest());
  cublasSetStream(handle, other);
  multiply(&beta, &beta);
  cudaStreamSynchronize(other);
  printf("another stream: %g\n", C.digest());
  is_open = true;
  cudaStreamSynchronize(stream);
  printf("let go: %g\n", C.digest());

  cublasSetStream(handle, stream);
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  multiply(&beta, &beta);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSdot(handle, 9, A, 1, C, 1, scalars + 2);
  multiply(scalars + 2, scalars + 1);
  printf("captured: %d", cudaStreamEndCapture(stream, &graph));
  printf(" %g\n", C.digest());
  cudaGraphInstantiate(&runnable, graph, 0);
  cudaGraphDestroy(graph);
  beta = 100;
  for (int i = 0; i < 2; ++i) {
    cudaGraphLaunch(runnable, stream);
    cudaStreamSynchronize(stream);
    printf("replayed: %.12g %g\n", C.digest(), scalars.fetch()[2]);
  }
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  cublasSetStream(handle, nullptr);
}

// In an epilogue's number, 10 has the bits of ReLU, 96 of GELU, 788 of a bias and 128 of a side
// matrix. GELU is approximate, so its results are shown only roughly.
template <class T> void epilogues(cudaDataType type) {
  using Scale = std::conditional_t<sizeof(T) == 8, double, float>;
  const Scale alpha = 0.25, beta = -0.5, zero = 0;
  Buffer<T> A(1), B(2), C(3);
  for (int epilogue : {1, 2, 4, 6, 130, 134, 136, 152, 256, 512, 32, 36, 160, 164, 192, 208}) {
    Buffer<T> D(4), bias(5), aux(6, 0.5);
    Buffer<unsigned char> mask(std::vector<unsigned char>(1024, 0x5c));
    bool is_masked = epilogue & 10, is_rough = epilogue & 96;
    Matmul matmul(type, 16, 8, 8, N, epilogue & 768 ? Tr : N);
    matmul.set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (epilogue & 788) matmul.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
    if (epilogue & 128)
      matmul.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, is_masked ? (void*)mask.data : aux.data)
          .set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(is_masked ? 128 : 24));
    printf("type %d, epilogue %d: %d", type, epilogue, matmul.run(&alpha, A, B, &beta, C, D));
    if (!is_rough) printf(" %.12g %.12g", D.digest(), bias.digest());
    for (int i = 0; is_rough && i < 6; ++i) printf(" %.2f", weight(D.fetch()[i * 27]));
    if (is_rough) printf(" %.2f", weight(bias.fetch()[3]));
    printf(" %.12g", aux.digest());
    for (int i = 0; is_masked && i < 4; ++i) printf(" %02x", mask.fetch()[i * 16 + i % 2]);
    puts("");
  }
  for (const char* by_rows : {"a", "b", "cd", "acd", "abcd"}) {
    Buffer<T> D(4);
    Matmul matmul(type, 16, 8, 24, Tr, N);
    matmul.set(by_rows, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
    printf("%s by rows: %d", by_rows, matmul.run(&alpha, A, B, &beta, C, D));
    printf(" %.12g\n", D.digest());
  }
  Buffer<T> D(4);
  Matmul batch(type, 16, 8, 8);
  batch.set("abcd", CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 3)
      .set("acd", CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t(256));
  printf("batch: %d", batch.run(&alpha, A, B, &zero, D, D));
  Buffer<Scale> scalars(std::vector<Scale>{2, 0, 0, 0, 1});
  batch.set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
  printf(" %d", batch.run(scalars, A, B, scalars + 4, D, D));
  printf(" %.12g\n", D.digest());
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cublasCreate(&handle);
  cublasLtCreate(&lt);
  REAL(S, s, float)
  REAL(D, d, double)
  COMPLEX(C, c, Sc, Cs, cuComplex, float)
  COMPLEX(Z, z, Dz, Zd, cuDoubleComplex, double)
  {
    OPERANDS(__half, float)
    GEMMS(H)
  }
  mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  mixed<__half, __half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  mixed<__nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  mixed<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
  mixed<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  mixed<int8_t, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  narrow<__half>(CUDA_R_16F);
  narrow<__nv_bfloat16>(CUDA_R_16BF);
  not_a_number();
  copies();
  epilogues<float>(CUDA_R_32F);
  epilogues<__nv_bfloat16>(CUDA_R_16BF);
  epilogues<double>(CUDA_R_64F);
  streams_and_graphs();
}

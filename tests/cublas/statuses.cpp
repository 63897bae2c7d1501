// What a call with a bad argument returns, and that it writes nothing.
#include "harness.h"

#define TRY(...)                                                              \
  {                                                                           \
    Buffer<float> C(3);                                                       \
    List<float> Cs(C);                                                        \
    double before = C.digest();                                               \
    int status = __VA_ARGS__;                                                 \
    printf("%d%s: %s\n", status, C.digest() == before ? "" : ", wrote", #__VA_ARGS__); \
  }

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cublasCreate(&handle);
  cublasLtCreate(&lt);
  cublasHandle_t h = handle, none = nullptr;
  Buffer<float> A(1);
  List<float> As(A);
  const double scalars[2] = {};
  const float two[4] = {2}, *zero = (const float*)scalars;
  const auto bad = cublasOperation_t(7);
  const auto F = CUDA_R_32F, Hf = CUDA_R_16F;
  const auto algo = CUBLAS_GEMM_DEFAULT;
  const auto full = CUBLAS_FILL_MODE_FULL;
  float found = 7, host[8] = {};
  int index = 7;

  for (int status : {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 99})
    printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)),
           cublasGetStatusString(cublasStatus_t(status)));

  TRY(cublasDestroy(none))
  TRY(cublasSetStream(none, nullptr))
  TRY(cublasGetStream(h, nullptr))
  TRY(cublasGetVersion(none, &index))
  TRY(cublasGetVersion(h, nullptr))
  TRY(cublasGetProperty(libraryPropertyType(3), &index))
  TRY(cublasSetPointerMode(h, cublasPointerMode_t(2)))
  TRY(cublasSetAtomicsMode(h, cublasAtomicsMode_t(2)))
  TRY(cublasSetMathMode(h, cublasMath_t(7)))
  TRY(cublasSetMathMode(h, cublasMath_t(16)))
  TRY(cublasSetMathMode(none, CUBLAS_DEFAULT_MATH))
  TRY(cublasSetSmCountTarget(h, -1))
  TRY(cublasSetWorkspace(h, A + 1, 64))
  TRY(cublasSetWorkspace(none, A, 64))
  TRY(cublasSetVector(4, 4, host, 0, C, 1))
  TRY(cublasSetVector(4, 0, host, 1, C, 1))
  TRY(cublasSetVector(0, 4, host, 0, C, 1))
  TRY(cublasSetMatrix(-1, 2, 4, host, 2, C, 2))
  TRY(cublasSetMatrix(3, 2, 4, host, 2, C, 4))
  TRY(cublasGetMatrix(2, 2, 4, C, 0, host, 2))
  cudaGetLastError();

  TRY(cublasSaxpy(none, 4, two, A, 1, C, 1))
  TRY(cublasSaxpy(h, -1, two, A, 1, C, 1))
  TRY(cublasSscal(h, 4, two, C, 0))
  TRY(cublasSscal(h, 4, two, C + 8, -1))
  TRY(cublasSdot(none, 4, A, 1, A, 1, &found))
  printf("%g\n", found);
  TRY(cublasSdot(h, -1, A, 1, A, 1, &found))
  TRY(cublasIsamax(h, 4, A, 0, &index))
  printf("%g %d\n", found, index);
  TRY(cublasSnrm2(h, 4, A + 8, -1, &found))
  printf("%.4g\n", found);
  TRY(cublasSasum(h, 4, A + 8, -1, &found))
  printf("%g\n", found);
  TRY(cublasAxpyEx(h, 4, two, F, A, Hf, 1, C, F, 1, F))

  TRY(cublasSgemv(none, N, 4, 3, two, A, 4, A, 1, two, C, 1))
  TRY(cublasSgemv(h, N, 4, 0, two, A, 4, A, 1, two, C, 1))
  TRY(cublasSgemv(h, Tr, 4, 3, two, A, 3, A, 1, two, C, 1))
  TRY(cublasSgemvStridedBatched(h, N, 4, 3, two, A, 3, 0, A, 1, 0, two, C, 1, 8, 2))
  TRY(cublasSger(h, 4, 3, two, A, 1, A, 1, C, 3))
  TRY(cublasSger(h, 4, 3, two, A, 1, A, 0, C, 4))
  TRY(cublasSsymv(h, full, 4, two, A, 4, A, 1, two, C, 1))
  TRY(cublasSsyr(h, kLower, 4, two, A, 1, C, 3))
  TRY(cublasStrsv(h, kLower, N, kUnit, 4, A, 3, C, 1))
  TRY(cublasStrmv(h, kLower, N, kUnit, 4, A, 4, C, 0))

  TRY(cublasSgemm(none, N, N, 4, 3, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(none, N, N, -1, 3, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, bad, N, 4, 3, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, CUBLAS_OP_CONJG, 4, 3, 2, two, A, 4, A, 4, two, C, 4))
  TRY(cublasSgemm(h, N, N, -1, 3, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, -1, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, -1, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, A, 3, A, 2, two, C, 4))
  TRY(cublasSgemm(h, Tr, N, 4, 3, 2, two, A, 2, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, Tr, 4, 3, 2, two, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, A, 4, A, 2, two, C, 3))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, A, 3, A, 1, two, C, 3))
  TRY(cublasSgemm(h, N, N, 0, 3, 2, two, A, 1, A, 2, two, C, 1))
  TRY(cublasSgemm(h, N, N, 0, 3, 2, two, A, 0, A, 2, two, C, 0))
  TRY(cublasSgemm(h, N, N, 4, 3, 0, two, A, 4, A, 0, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 0, 2, two, A, 3, A, 2, two, C, 4))
  TRY(cublasDgemm(h, N, N, 4, 3, 2, scalars, 0, 3, 0, 2, scalars, (double*)C.data, 4))
  TRY(cublasHgemm(h, N, N, 4, 3, 2, (__half*)two, 0, 3, 0, 2, (__half*)two, (__half*)C.data, 4))
  TRY(cublasSgemmBatched(h, N, N, 4, 3, 2, two, As, 4, As, 2, two, Cs, 4, -1))
  TRY(cublasSgemmBatched(h, N, N, 4, 3, 2, two, As, 4, As, 2, two, Cs, 4, 0))
  TRY(cublasSgemmBatched(h, N, N, 4, 3, 2, two, As, 4, As, 1, two, Cs, 4, 2))
  TRY(cublasSgemmStridedBatched(h, N, N, 4, 3, 2, two, A, 4, 0, A, 2, 0, two, C, 3, 16, 2))
  TRY(cublasSgemmStridedBatched(h, N, N, 4, 3, 2, two, A, 4, 0, A, 2, 0, two, C, 4, 16, -1))
  TRY(cublasSgemmEx(h, N, N, 4, 3, 2, two, A, F, 3, A, F, 2, two, C, F, 4))
  TRY(cublasGemmEx(none, N, N, 4, 3, 2, two, A, F, 4, A, F, 2, two, C, F, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 3, A, F, 2, two, C, F, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 4, A, F, 1, two, C, F, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 4, A, F, 2, two, C, F, 3, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, -1, 2, two, A, F, 4, A, F, 2, two, C, F, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, Hf, 4, A, F, 2, two, C, F, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 4, A, F, 2, two, C, Hf, 4, F, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 4, A, F, 2, two, C, F, 4, Hf, algo))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, F, 4, A, F, 2, two, C, F, 4, F, cublasGemmAlgo_t(50)))
  TRY(cublasGemmEx(h, N, N, 4, 3, 2, two, A, Hf, 4, A, Hf, 2, two, C, F, 4, CUBLAS_COMPUTE_32F_FAST_16F, algo))
  TRY(cublasGemmBatchedEx(h, N, N, 4, 3, 2, two, (void**)As.data, F, 3, (void**)As.data, F, 2, two, (void**)Cs.data, F, 4, 2, F, algo))
  TRY(cublasGemmStridedBatchedEx(h, N, N, 4, 3, 2, two, A, F, 4, 0, A, F, 2, 0, two, C, F, 3, 16, 2, F, algo))
  TRY(cublasSsymm(h, kRight, kLower, 2, 3, two, A, 2, A, 2, two, C, 2))
  TRY(cublasSsyrk(h, kLower, N, 4, 2, two, A, 4, two, C, 3))
  TRY(cublasStrmm(h, kLeft, kLower, N, kUnit, 4, 3, two, A, 4, A, 4, C, 3))
  TRY(cublasStrsm(h, kLeft, kLower, N, kUnit, 4, 3, two, A, 3, C, 4))
  TRY(cublasStrsm(h, kLeft, kLower, N, kUnit, 4, 3, two, A, 4, C, 3))
  TRY(cublasStrsmBatched(h, kLeft, kLower, N, kUnit, -1, 3, two, As, 4, Cs, 4, 2))
  TRY(cublasStrsmBatched(h, kLeft, kLower, N, kUnit, 4, 3, two, As, 4, Cs, 4, -1))
  TRY(cublasSgeam(h, Tr, N, 4, 4, two, C, 4, two, A, 4, C, 4))
  TRY(cublasSgeam(h, N, N, 4, 3, two, A, 3, two, A, 4, C, 4))
  TRY(cublasSgeam(h, N, N, 4, 3, two, A, 4, zero, A, 3, C, 4))
  TRY(cublasSgeam(h, Tr, Tr, 4, 4, two, A, 4, zero, C, 4, C, 4))
  TRY(cublasSdgmm(h, kLeft, 4, 3, A, 3, A, 1, C, 4))

  const auto rows = CUBLASLT_MATRIX_LAYOUT_ROWS, ld = CUBLASLT_MATRIX_LAYOUT_LD;
  const auto batch = CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, type = CUBLASLT_MATRIX_LAYOUT_TYPE;
  const auto order = CUBLASLT_MATRIX_LAYOUT_ORDER;
  const auto epilogue = CUBLASLT_MATMUL_DESC_EPILOGUE, bias = CUBLASLT_MATMUL_DESC_BIAS_POINTER;
  auto good = [&] { return Matmul(F, 8, 4, 4); };
  Matmul m = good();
  size_t written = 0;
  TRY(good().run(two, A, A, two, C, C))
  TRY(good().run(two, A, A, zero, nullptr, C))
  TRY(good().set("a", rows, 7l).run(two, A, A, two, C, C))
  TRY(good().set("b", rows, 3l).run(two, A, A, two, C, C))
  TRY(good().set("c", rows, 7l).run(two, A, A, two, A, C))
  TRY(good().set("a", ld, 7l).run(two, A, A, two, C, C))
  TRY(good().set("cd", ld, 7l).run(two, A, A, two, C, C))
  TRY(good().set("a", type, Hf).run(two, A, A, two, C, C))
  TRY(good().set("c", type, Hf).run(two, A, A, two, A, C))
  TRY(good().set("a", batch, 2).run(two, A, A, two, C, C))
  TRY(good().set(epilogue, 4).set(bias, A.data).set("abcd", order, 1).run(two, A, A, two, C, C))
  TRY(good().set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, Hf).run(two, A, A, two, C, C))
  TRY(Matmul(F, 8, 4, 0).run(two, A, A, two, C, C))
  TRY(cublasLtMatmulDescSetAttribute(m.operation, epilogue, &index, 2))
  TRY(cublasLtMatmulDescSetAttribute(m.operation, cublasLtMatmulDescAttributes_t(63), &index, 4))
  TRY(cublasLtMatmulDescGetAttribute(m.operation, bias, nullptr, 0, &written))
  TRY(cublasLtMatmulDescGetAttribute(m.operation, epilogue, &index, 4, nullptr))
  printf("%zu %d\n", written, index);
  TRY(cublasLtMatrixLayoutGetAttribute(m.a, rows, &index, 4, &written))
  TRY(cublasLtMatrixLayoutDestroy(nullptr))

  cublasLtMatmulPreference_t preference;
  cublasLtMatmulPreferenceCreate(&preference);
  cublasLtMatmulHeuristicResult_t best;
  TRY(cublasLtMatmulAlgoGetHeuristic(lt, m.operation, m.a, m.b, m.c, m.d, preference, 1, &best, &index))
  printf("%d %d\n", index, best.state);
  TRY(cublasLtMatmulAlgoGetHeuristic(lt, m.operation, m.a, m.b, m.c, m.d, preference, 0, &best, &index))
  TRY(cublasLtMatmulAlgoGetHeuristic(lt, m.operation, m.b, m.b, m.c, m.d, preference, 1, &best, &index))
  TRY(cublasLtMatmul((cublasLtHandle_t)h, m.operation, two, A, m.a, A, m.b, two, C, m.c, C, m.d, &best.algo, 0, 0, 0))

  TRY(cublasLtMatmul(nullptr, m.operation, two, A, m.a, A, m.b, two, C, m.c, C, m.d, 0, 0, 0, 0))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, nullptr, A, 4, A, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, A, 4, A, 2, nullptr, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, zero, nullptr, 4, nullptr, 2, two, C, 4))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, A, 4, A, 2, two, nullptr, 4))
  TRY(good().run(two, nullptr, A, two, C, C))
  TRY(good().run(two, A, A, two, C, nullptr))
  TRY(good().run(two, A, A, two, nullptr, C))
  TRY(good().set(epilogue, 4).run(two, A, A, two, C, C))
  TRY(good().set(epilogue, 160).run(two, A, A, two, C, C))
  TRY(cublasSgemm(h, N, N, 4, 3, 2, two, nullptr, 4, A, 2, two, C, 4))
  TRY(good().set(bias, A.data).run(two, A, A, two, C, C))
}

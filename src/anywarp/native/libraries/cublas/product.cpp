// GEMM in its plain, batched, strided and mixed forms.
#include "product.h"

cudaDataType anywarp::blas::scale_type(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                                       cudaDataType c) {
  auto if_so = [&](bool suits, cudaDataType type) { return suits && a == b ? type : kNoType; };
  bool is_narrow = a == CUDA_R_16F || a == CUDA_R_16BF;
  switch (int(compute)) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return if_so(a == CUDA_R_16F && c == a, a);
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return if_so(a == CUDA_R_8I && c == CUDA_R_32I, c);
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return if_so((a == CUDA_R_64F || a == CUDA_C_64F) && c == a, a);
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      if (a == CUDA_R_32F || a == CUDA_C_32F) return if_so(c == a, a);
      return if_so(c == CUDA_R_32F ? is_narrow || a == CUDA_R_8I : is_narrow && c == a, CUDA_R_32F);
  }
  return kNoType;
}

namespace {

bool is_valid(cublasGemmAlgo_t algo) {
  return (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
         (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
         algo == CUBLAS_GEMM_AUTOTUNE;
}

// cuBLAS takes matrices of bytes four at a time, and in more ways if they are transposed.
bool is_in_words(const Product& p) {
  uint64_t sizes = uintptr_t(p.A.data) | p.A.ld | uintptr_t(p.B.data) | p.B.ld;
  if (p.transb) sizes |= p.C.rows | p.C.ld;
  if (p.transb && p.transa) sizes |= p.C.columns | p.depth();
  return sizes % 4 == 0;
}

// A and B come in the shapes that they are multiplied in.
cublasStatus_t gemm(Call& call, cudaDataType scale, cublasOperation_t transa,
                    cublasOperation_t transb, const void* alpha, const Matrix& A, const Matrix& B,
                    const void* beta, const Matrix& C, int count = 1) {
  Matrix a = A.transposed_if(transa), b = B.transposed_if(transb);
  call.modes(transa, transb).sizes({C.rows, C.columns, A.columns, count}).spaced({a, b, C});
  call.require(scale != kNoType, CUBLAS_STATUS_NOT_SUPPORTED);
  Product product = {
      transa, transb, call.scalar("alpha", alpha, scale), a, b, call.scalar("beta", beta, scale),
      C,      C,      count};
  bool has_work = C.rows && C.columns && count;
  if (has_work && scale == CUDA_R_32I && product.depth() && !product.alpha.is_known_zero())
    call.require(is_in_words(product), CUBLAS_STATUS_NOT_SUPPORTED);
  return call.require(!has_work || product.has_operands()).submit(has_work, [=](const Run& run) {
    with_arithmetic(scale, [&](auto zero) {
      product.compute<decltype(zero)>(run, [](const auto&, int) {});
    });
  });
}

}  // namespace

// The arguments of `gemm`, from the parameters that every form has.
#define PRODUCT(Atype, Btype, Ctype, strideA, strideB, strideC, is_list)                 \
  transa, transb, alpha, Matrix{"A", A, Atype, m, k, lda, strideA, is_list},             \
      Matrix{"B", B, Btype, k, n, ldb, strideB, is_list}, beta,                          \
      Matrix{"C", C, Ctype, m, n, ldc, strideC, is_list}
#define PLAIN(...) PRODUCT(__VA_ARGS__, 0, 0, 0, false)
#define BATCHED(...) PRODUCT(__VA_ARGS__, 0, 0, 0, true), count
#define STRIDED(...) PRODUCT(__VA_ARGS__, strideA, strideB, strideC, false), count

#define GEMMS(letter, T, type)                                                          \
  ENTRY(letter##gemm, (__CUBLAS_GEMM(T)), gemm(call, type, PLAIN(type, type, type)))    \
  ENTRY(letter##gemmBatched, (__CUBLAS_GEMM_BATCHED(T)),                                \
        gemm(call, type, BATCHED(type, type, type)))                                    \
  ENTRY(letter##gemmStridedBatched, (__CUBLAS_GEMM_STRIDED(T)),                         \
        gemm(call, type, STRIDED(type, type, type)))
GEMMS(H, __half, CUDA_R_16F)
GEMMS(S, float, CUDA_R_32F)
GEMMS(D, double, CUDA_R_64F)
GEMMS(C, cuComplex, CUDA_C_32F)
GEMMS(Z, cuDoubleComplex, CUDA_C_64F)

#define GEMM_EX(name, parameters, FORM)                                      \
  ENTRY(name, (parameters, cublasComputeType_t compute, cublasGemmAlgo_t algo), \
        gemm(call.known(is_valid(algo)), scale_type(compute, Atype, Btype, Ctype), \
             FORM(Atype, Btype, Ctype)))
GEMM_EX(GemmEx, __CUBLAS_GEMM_EX, PLAIN)
GEMM_EX(GemmBatchedEx, __CUBLAS_GEMM_BATCHED_EX, BATCHED)
GEMM_EX(GemmStridedBatchedEx, __CUBLAS_GEMM_STRIDED_EX, STRIDED)

ENTRY(SgemmEx, (__CUBLAS_GEMM_MIXED(float)),
      gemm(call,
           Atype == CUDA_C_32F ? kNoType : scale_type(CUBLAS_COMPUTE_32F, Atype, Btype, Ctype),
           PLAIN(Atype, Btype, Ctype)))

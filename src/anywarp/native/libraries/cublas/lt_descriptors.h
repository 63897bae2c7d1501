// What cuBLASLt's opaque descriptors hold. Each member is an attribute, of the size that the API
// gives it.
#pragma once

#include <cublasLt.h>

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

struct Layout {
  cudaDataType type;
  uint64_t rows, columns;
  int64_t ld;
  int32_t order = CUBLASLT_ORDER_COL, count = 1, batch_mode = CUBLASLT_BATCH_MODE_STRIDED;
  int64_t stride = 0, plane_offset = 0;
};

struct Operation {
  static constexpr int32_t kSameType = -1;  // as D has

  cublasComputeType_t compute;
  cudaDataType scale;
  int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t transa = CUBLAS_OP_N, transb = CUBLAS_OP_N, transc = CUBLAS_OP_N;
  int32_t fill_mode = CUBLAS_FILL_MODE_FULL;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void *bias = nullptr, *aux = nullptr;
  int32_t bias_type = kSameType, aux_type = kSameType;
  int64_t bias_stride = 0, aux_ld = 0, aux_stride = 0, alpha_stride = 0;
  int32_t processor_target = 0;
  // These are for floats of 8 bits or fewer.
  int8_t accumulates_fast = 0;
  void* scaling[8] = {};
  int32_t scale_modes[6] = {};
};

struct Preference {
  uint32_t search_mode = CUBLASLT_SEARCH_BEST_FIT, reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint64_t workspace_bytes = 0, implementations = ~uint64_t(0);
  uint32_t alignments[4] = {256, 256, 256, 256};
  float waves = 0;
};

inline Layout* open(cublasLtMatrixLayout_t layout) { return reinterpret_cast<Layout*>(layout); }
inline Operation* open(cublasLtMatmulDesc_t operation) {
  return reinterpret_cast<Operation*>(operation);
}
inline Preference* open(cublasLtMatmulPreference_t preference) {
  return reinterpret_cast<Preference*>(preference);
}

}  // namespace anywarp::blas
#pragma GCC visibility pop

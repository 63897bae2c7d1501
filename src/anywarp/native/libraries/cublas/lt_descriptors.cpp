// Making cuBLASLt's descriptors, and their attributes.
#include "lt_descriptors.h"

#include <string.h>

#include <new>

using namespace anywarp::blas;

namespace {

struct Field {
  Field() = default;
  template <class T> Field(T* member) : place(member), bytes(sizeof(T)) {}

  void* place = nullptr;
  size_t bytes = 0;
};

Field find(Layout& layout, int attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE: return &layout.type;
    case CUBLASLT_MATRIX_LAYOUT_ORDER: return &layout.order;
    case CUBLASLT_MATRIX_LAYOUT_ROWS: return &layout.rows;
    case CUBLASLT_MATRIX_LAYOUT_COLS: return &layout.columns;
    case CUBLASLT_MATRIX_LAYOUT_LD: return &layout.ld;
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: return &layout.count;
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: return &layout.stride;
    case CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET: return &layout.plane_offset;
    case CUBLASLT_MATRIX_LAYOUT_BATCH_MODE: return &layout.batch_mode;
  }
  return {};
}

Field find(Operation& operation, int attribute) {
  switch (attribute) {
#define ATTRIBUTE(name, member) \
  case CUBLASLT_MATMUL_DESC_##name: return &operation.member;
    ATTRIBUTE(COMPUTE_TYPE, compute)
    ATTRIBUTE(SCALE_TYPE, scale)
    ATTRIBUTE(POINTER_MODE, pointer_mode)
    ATTRIBUTE(TRANSA, transa)
    ATTRIBUTE(TRANSB, transb)
    ATTRIBUTE(TRANSC, transc)
    ATTRIBUTE(FILL_MODE, fill_mode)
    ATTRIBUTE(EPILOGUE, epilogue)
    ATTRIBUTE(BIAS_POINTER, bias)
    ATTRIBUTE(BIAS_DATA_TYPE, bias_type)
    ATTRIBUTE(BIAS_BATCH_STRIDE, bias_stride)
    ATTRIBUTE(EPILOGUE_AUX_POINTER, aux)
    ATTRIBUTE(EPILOGUE_AUX_DATA_TYPE, aux_type)
    ATTRIBUTE(EPILOGUE_AUX_LD, aux_ld)
    ATTRIBUTE(EPILOGUE_AUX_BATCH_STRIDE, aux_stride)
    ATTRIBUTE(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride)
    ATTRIBUTE(SM_COUNT_TARGET, processor_target)
    ATTRIBUTE(FAST_ACCUM, accumulates_fast)
    ATTRIBUTE(A_SCALE_POINTER, scaling[0])
    ATTRIBUTE(B_SCALE_POINTER, scaling[1])
    ATTRIBUTE(C_SCALE_POINTER, scaling[2])
    ATTRIBUTE(D_SCALE_POINTER, scaling[3])
    ATTRIBUTE(D_OUT_SCALE_POINTER, scaling[4])
    ATTRIBUTE(AMAX_D_POINTER, scaling[5])
    ATTRIBUTE(EPILOGUE_AUX_SCALE_POINTER, scaling[6])
    ATTRIBUTE(EPILOGUE_AUX_AMAX_POINTER, scaling[7])
    ATTRIBUTE(A_SCALE_MODE, scale_modes[0])
    ATTRIBUTE(B_SCALE_MODE, scale_modes[1])
    ATTRIBUTE(C_SCALE_MODE, scale_modes[2])
    ATTRIBUTE(D_SCALE_MODE, scale_modes[3])
    ATTRIBUTE(D_OUT_SCALE_MODE, scale_modes[4])
    ATTRIBUTE(EPILOGUE_AUX_SCALE_MODE, scale_modes[5])
  }
  return {};
}

Field find(Preference& preference, int attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE: return &preference.search_mode;
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: return &preference.workspace_bytes;
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: return &preference.reductions;
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: return &preference.alignments[0];
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES: return &preference.alignments[1];
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES: return &preference.alignments[2];
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES: return &preference.alignments[3];
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT: return &preference.waves;
    case CUBLASLT_MATMUL_PREF_IMPL_MASK: return &preference.implementations;
  }
  return {};
}

template <class Opaque, class Content> cublasStatus_t fill(Opaque* opaque, const Content& content) {
  static_assert(sizeof(Content) <= sizeof(Opaque));
  if (!opaque) return CUBLAS_STATUS_INVALID_VALUE;
  new (opaque) Content(content);
  return CUBLAS_STATUS_SUCCESS;
}

template <class Opaque, class Content>
cublasStatus_t create(Opaque** made, const Content& content) {
  return fill(made ? *made = new Opaque{} : nullptr, content);
}

cublasStatus_t set(Field field, const void* value, size_t bytes) {
  if (!field.place || !value || bytes != field.bytes) return CUBLAS_STATUS_INVALID_VALUE;
  memcpy(field.place, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

// With no bytes, it asks for the size.
cublasStatus_t get(Field field, void* value, size_t bytes, size_t* written) {
  if (!field.place || (bytes ? !value || bytes != field.bytes : !written))
    return CUBLAS_STATUS_INVALID_VALUE;
  if (bytes) memcpy(value, field.place, bytes);
  if (written) *written = field.bytes;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

#define DESCRIPTOR(Name, Attribute, content, ...)                                                \
  cublasStatus_t Name##Create(Name##_t* made, ##__VA_ARGS__) { return create(made, content); }   \
  cublasStatus_t Name##Init(Name##_t opaque, ##__VA_ARGS__) { return fill(opaque, content); }    \
  cublasStatus_t Name##Destroy(Name##_t opaque) {                                                \
    delete opaque;                                                                               \
    return CUBLAS_STATUS_SUCCESS;                                                                \
  }                                                                                              \
  cublasStatus_t Name##SetAttribute(Name##_t opaque, Attribute attribute, const void* value,     \
                                    size_t bytes) {                                              \
    return set(opaque ? find(*open(opaque), attribute) : Field(), value, bytes);                 \
  }                                                                                              \
  cublasStatus_t Name##GetAttribute(Name##_t opaque, Attribute attribute, void* value,           \
                                    size_t bytes, size_t* written) {                             \
    return get(opaque ? find(*open(opaque), attribute) : Field(), value, bytes, written);        \
  }

DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, (Layout{type, rows, columns, ld}),
           cudaDataType type, uint64_t rows, uint64_t columns, int64_t ld)
DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, (Operation{compute, scale}),
           cublasComputeType_t compute, cudaDataType scale)
DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, Preference())

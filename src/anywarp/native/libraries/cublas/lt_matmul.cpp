// cuBLASLt's product. There is one algorithm, and it needs no workspace.
#include <limits.h>

#include <algorithm>

#include "lt_epilogue.h"

namespace {

// C has D's layout if it is given none.
struct Problem {
  Problem(cublasLtMatmulDesc_t descriptor, cublasLtMatrixLayout_t A, cublasLtMatrixLayout_t B,
          cublasLtMatrixLayout_t C, cublasLtMatrixLayout_t D)
      : operation(open(descriptor)), a(open(A)), b(open(B)), c(open(C ? C : D)), d(open(D)) {}

  const Operation* operation;
  const Layout *a, *b, *c, *d;
};

constexpr cublasLtMatmulHeuristicResult_t kOnlyAlgorithm = {{}, 0, CUBLAS_STATUS_SUCCESS, 1};

constexpr uint32_t kEpilogues[] = {
    CUBLASLT_EPILOGUE_DEFAULT,     CUBLASLT_EPILOGUE_BIAS,          CUBLASLT_EPILOGUE_RELU,
    CUBLASLT_EPILOGUE_RELU_BIAS,   CUBLASLT_EPILOGUE_RELU_AUX,      CUBLASLT_EPILOGUE_RELU_AUX_BIAS,
    CUBLASLT_EPILOGUE_GELU,        CUBLASLT_EPILOGUE_GELU_BIAS,     CUBLASLT_EPILOGUE_GELU_AUX,
    CUBLASLT_EPILOGUE_DRELU,       CUBLASLT_EPILOGUE_DRELU_BGRAD,   CUBLASLT_EPILOGUE_DGELU,
    CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_BGRADA,
    CUBLASLT_EPILOGUE_BGRADB};

bool is_by_rows(const Layout& layout) { return layout.order == CUBLASLT_ORDER_ROW; }

// A matrix that is stored by rows is its transpose, stored by columns.
Matrix stored(const char* name, const void* data, const Layout& layout) {
  int64_t rows = layout.rows, columns = layout.columns;
  bool is_list = layout.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
  Matrix matrix = {name, data, layout.type, rows, columns, layout.ld, layout.stride, is_list};
  return matrix.transposed_if(is_by_rows(layout));
}

// What cuBLASLt has and this does not, or null.
const char* lack(const Problem& problem) {
  const Operation& operation = *problem.operation;
  for (const Layout* layout : {problem.a, problem.b, problem.c, problem.d}) {
    if (layout->order > CUBLASLT_ORDER_ROW) return "tiled layouts";
    if (layout->type >= CUDA_R_8F_E4M3) return "floats of 8 bits or fewer";
    if (layout->plane_offset) return "planar complex matrices";
    if (std::max<int64_t>({int64_t(layout->rows), int64_t(layout->columns), layout->ld}) > INT_MAX)
      return "dimensions of 2^31 or more";
    if (is_by_rows(*layout) && (layout->type == CUDA_C_32F || layout->type == CUDA_C_64F) &&
        (operation.transa == CUBLAS_OP_C || operation.transb == CUBLAS_OP_C))
      return "conjugates of matrices that are stored by rows";
  }
  for (const void* scaling : operation.scaling)
    if (scaling) return "scale and amax pointers";
  if (operation.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) return "vectors for alpha and beta";
  if (problem.d->type == CUDA_R_8I) return "results of 8 bits";
  return nullptr;
}

bool is_float_for(cudaDataType type, cudaDataType scale) {
  bool is_single = type == CUDA_R_32F || type == CUDA_R_16F || type == CUDA_R_16BF;
  return scale == CUDA_R_64F ? type == scale : is_single && size_of(scale) <= 4;
}

// Leaves the status in `call`.
void check(Call& call, const Problem& problem) {
  auto [operation, a, b, c, d] = problem;
  if (call.require(operation && a && b && c && d).status) return;
  if (const char* part = lack(problem)) call.status = lacking(call.name, part);
  for (const Layout* layout : {a, b, c, d})
    call.require(layout->order >= 0 && layout->count > 0 && layout->count == d->count);
  call.sizes({int64_t(a->rows), int64_t(a->columns), int64_t(d->rows), int64_t(d->columns)});
  call.spaced({stored("A", nullptr, *a), stored("B", nullptr, *b), stored("C", nullptr, *c),
               stored("D", nullptr, *d)});
  cublasOperation_t transa = operation->transa, transb = operation->transb;
  call.modes(transa, transb).require(operation->pointer_mode >= 0);
  call.require((transa ? a->columns : a->rows) == d->rows &&
               (transb ? b->rows : b->columns) == d->columns &&
               (transa ? a->rows : a->columns) == (transb ? b->columns : b->rows));
  call.require(c->rows == d->rows && c->columns == d->columns);
  call.require(std::count(std::begin(kEpilogues), std::end(kEpilogues), operation->epilogue));

  cudaDataType scale = operation->scale;
  Epilogue epilogue(*operation, stored("D", nullptr, *d));
  call.require(scale == scale_type(operation->compute, a->type, b->type, d->type));
  call.require(c->type == d->type);
  bool epilogue_suits = !is_by_rows(*d) && is_float_for(d->type, scale) &&
                        is_float_for(epilogue.bias.type, scale) &&
                        (epilogue.aux.type == CUDA_R_8U || is_float_for(epilogue.aux.type, scale));
  call.require(c->order == d->order && !operation->transc &&
                   (epilogue.is_plain() || epilogue_suits),
               CUBLAS_STATUS_NOT_SUPPORTED);
}

// The operation that gives a factor from what is stored, in the order of the result.
cublasOperation_t as_stored(cublasOperation_t trans, const Layout& factor, const Layout& result) {
  if (factor.order == result.order) return trans;
  return trans ? CUBLAS_OP_N : CUBLAS_OP_T;
}

Call begin(const char* name, cublasLtHandle_t handle, const Problem& problem) {
  Call call(name, reinterpret_cast<cublasHandle_t>(handle));
  check(call, problem);
  return call;
}

}  // namespace

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                              const void* alpha, const void* A, cublasLtMatrixLayout_t Adesc,
                              const void* B, cublasLtMatrixLayout_t Bdesc, const void* beta,
                              const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t*, void*,
                              size_t, cudaStream_t stream) {
  Problem problem = {descriptor, Adesc, Bdesc, Cdesc, Ddesc};
  Call call = begin(__func__, handle, problem);
  if (call.status) return call.status;
  auto [operation, a, b, c, d] = problem;
  call.settings.stream = stream;
  call.settings.pointer_mode = cublasPointerMode_t(operation->pointer_mode);

  cudaDataType scale = operation->scale;
  Product product = {as_stored(operation->transa, *a, *d), as_stored(operation->transb, *b, *d),
                     call.scalar("alpha", alpha, scale),   stored("A", A, *a),
                     stored("B", B, *b),                   call.scalar("beta", beta, scale),
                     stored("C", C, *c),                   stored("D", D, *d),
                     d->count};
  if (is_by_rows(*d)) {  // the transpose of a product has its factors the other way round
    std::swap(product.A, product.B);
    std::swap(product.transa, product.transb);
  }
  Epilogue epilogue(*operation, product.D);
  bool has_work = d->rows && d->columns;
  call.require(!has_work || product.has_operands());
  call.require(epilogue.has_bias() == bool(operation->bias));
  if (epilogue.has(Epilogue::kAux))
    call.require(operation->aux, CUBLAS_STATUS_NOT_SUPPORTED)
        .require(epilogue.is_aux_in_bytes)
        .spaced({epilogue.aux});
  return call.submit(has_work, [=](const Run& run) {
    with_arithmetic(scale, [&](auto zero) {
      using T = decltype(zero);
      product.compute<T>(run, [&](const View<T>& result, int index) {
        if constexpr (!kIsComplex<T>) epilogue.apply(run, product, result, index);
      });
    });
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t results[],
    int* found) {
  Call call = begin(__func__, handle, {operation, a, b, c, d});
  call.require(preference && wanted > 0 && results && found);
  if (found) *found = !call.status;
  if (!call.status) results[0] = kOnlyAlgorithm;
  return call.status;
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                       cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                       const cublasLtMatmulAlgo_t* algo,
                                       cublasLtMatmulHeuristicResult_t* result) {
  Call call = begin(__func__, handle, {operation, a, b, c, d});
  if (!call.require(algo && result).status) *result = kOnlyAlgorithm;
  return call.status;
}

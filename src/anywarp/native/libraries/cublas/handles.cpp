// Handles and their settings, the names of statuses, copies, and the functions that are lacking.
#include <cublasLt.h>

#include <utility>

#include "../../runtime/api/entry.h"
#include "../../runtime/support/report.h"
#include "call.h"

using namespace anywarp::blas;

namespace {

struct Description {
  const char *name, *hip_name, *text;
};

Description describe(cublasStatus_t status) {
  switch (int(status)) {
#define STATUS(name, text) \
  case CUBLAS_STATUS_##name: return {"CUBLAS_STATUS_" #name, "HIPBLAS_STATUS_" #name, text};
    STATUS(SUCCESS, "success")
    STATUS(NOT_INITIALIZED, "the library was not initialized")
    STATUS(ALLOC_FAILED, "the resource allocation failed")
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function")
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device")
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed")
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU")
    STATUS(INTERNAL_ERROR, "an internal operation failed")
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported")
    STATUS(LICENSE_ERROR, "the license check failed")
  }
  return {"unrecognized status", "unrecognized status", "unrecognized status"};
}

cublasStatus_t create(const char* function, cublasHandle_t* handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  *handle = nullptr;
  bool is_on_cpu = false;
  cudaError_t error = anywarp::with_context([&](anywarp::Context&) {
    anywarp::Target target = anywarp::Process::instance().registry.target();
    is_on_cpu = target.name.rfind("cpu", 0) == 0;
    if (!is_on_cpu) {
      anywarp::report_error("`%s` fails: anywarp's cuBLAS is for CPU devices, and this is %s",
                            function, target.name.c_str());
      anywarp::report_help("build for a CPU device too, and choose it as in ANYWARP_DEVICE=cpu32");
    }
    return cudaSuccess;
  });
  if (error) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_on_cpu) return CUBLAS_STATUS_ARCH_MISMATCH;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t set(cublasHandle_t handle, T cublasContext::*setting, T value, bool is_valid) {
  if (!is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_valid) return CUBLAS_STATUS_INVALID_VALUE;
  handle->*setting = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T> cublasStatus_t give(T* place, T value) {
  if (!place) return CUBLAS_STATUS_INVALID_VALUE;
  *place = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T> cublasStatus_t get(cublasHandle_t handle, T cublasContext::*setting, T* place) {
  return is_live(handle) ? give(place, handle->*setting) : CUBLAS_STATUS_NOT_INITIALIZED;
}

// Waits for the copy, unless it is given a stream.
cublasStatus_t copy(__CUBLAS_MOVE_MATRIX, const cudaStream_t* stream) {
  if (rows < 0 || columns < 0 || size <= 0 || lda <= 0 || ldb <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!rows || !columns) return CUBLAS_STATUS_SUCCESS;
  if (rows > lda || rows > ldb) return CUBLAS_STATUS_MAPPING_ERROR;
  KeptError kept;
  size_t to = size_t(ldb) * size, from = size_t(lda) * size, width = size_t(rows) * size;
  size_t height = columns;
  if (to == width && from == width) to = from = width *= std::exchange(height, 1);
  cudaError_t error =
      height == 1 ? (stream ? cudaMemcpyAsync(B, A, width, cudaMemcpyDefault, *stream)
                            : cudaMemcpy(B, A, width, cudaMemcpyDefault))
      : stream    ? cudaMemcpy2DAsync(B, to, A, from, width, height, cudaMemcpyDefault, *stream)
                  : cudaMemcpy2D(B, to, A, from, width, height, cudaMemcpyDefault);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) { return create(__func__, handle); }

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  handle->mark = 0;
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

// A handle of cuBLAS also serves cuBLASLt.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return create(__func__, reinterpret_cast<cublasHandle_t*>(handle));
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy(reinterpret_cast<cublasHandle_t>(handle));
}

const char* cublasGetStatusName(cublasStatus_t status) { return describe(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return describe(status).text; }
extern "C" const char* hipblasStatusToString(cublasStatus_t status) {
  return describe(status).hip_name;
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
cublasStatus_t cublasGetVersion(cublasHandle_t, int* version) {
  return give(version, CUBLAS_VERSION);
}

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  constexpr int kParts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  return unsigned(property) > PATCH_LEVEL ? CUBLAS_STATUS_INVALID_VALUE
                                          : give(value, kParts[property]);
}

// No routine needs one.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void*, size_t) {
  return Call(__func__, handle).status;
}

#define SETTING(Name, Type, member, is_valid)                          \
  cublasStatus_t cublasSet##Name(cublasHandle_t handle, Type value) {  \
    return set(handle, &cublasContext::member, value, is_valid);       \
  }                                                                    \
  cublasStatus_t cublasGet##Name(cublasHandle_t handle, Type* place) { \
    return get(handle, &cublasContext::member, place);                 \
  }
SETTING(Stream, cudaStream_t, stream, true)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode, unsigned(value) <= 1)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, unsigned(value) <= 1)
SETTING(SmCountTarget, int, processor_target, value >= 0)
SETTING(MathMode, cublasMath_t, math_mode, unsigned(value) < 32)

#define COPIES(Way)                                                                    \
  cublasStatus_t cublas##Way##Vector(__CUBLAS_MOVE_VECTOR) {                           \
    return copy(1, n, size, x, incx, y, incy, nullptr);                                \
  }                                                                                    \
  cublasStatus_t cublas##Way##VectorAsync(__CUBLAS_MOVE_VECTOR, cudaStream_t stream) { \
    return copy(1, n, size, x, incx, y, incy, &stream);                                \
  }                                                                                    \
  cublasStatus_t cublas##Way##Matrix(__CUBLAS_MOVE_MATRIX) {                           \
    return copy(rows, columns, size, A, lda, B, ldb, nullptr);                         \
  }                                                                                    \
  cublasStatus_t cublas##Way##MatrixAsync(__CUBLAS_MOVE_MATRIX, cudaStream_t stream) { \
    return copy(rows, columns, size, A, lda, B, ldb, &stream);                         \
  }
COPIES(Set)
COPIES(Get)

#define FAIL_BY_NAME(name, First) \
  cublasStatus_t cublas##name(First, ...) { return lacking(__func__); }
#define __CUBLAS_HAS(name, parameters) FAIL_BY_NAME(name##_64, cublasHandle_t)
#define __CUBLAS_LACKS FAIL_BY_NAME
#include <anywarp/blas/functions.h>
#define __CUBLAS_LACKS FAIL_BY_NAME
#include <anywarp/blas/lt_lacking.h>

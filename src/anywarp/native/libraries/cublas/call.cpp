#include "call.h"

#include <sys/mman.h>
#include <unistd.h>

#include "../../runtime/api/work.h"
#include "../../runtime/observer.h"
#include "../../runtime/support/report.h"

namespace anywarp::blas {
namespace {

// OpenBLAS frees its buffers and threads when the process exits, so no routine may run by then.
pthread_rwlock_t running = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
bool is_exiting = false;
thread_local bool is_in_routine = false;  // as when a signal handler calls `exit`

__attribute__((destructor)) void stop_routines() {
  if (is_in_routine) return;
  pthread_rwlock_wrlock(&running);
  is_exiting = true;
  pthread_rwlock_unlock(&running);
}

class Routine final : public Computation {
 public:
  Routine(const char* name, Call::Body body)
      : run_(name, observer ? observer->routine_called(name) : 0), body_(std::move(body)) {}

  cudaError_t run() const override {
    pthread_rwlock_rdlock(&running);
    is_in_routine = true;
    cudaError_t fault = is_exiting ? cudaErrorCudartUnloading : attempt();
    is_in_routine = false;
    pthread_rwlock_unlock(&running);
    return fault;
  }

 private:
  cudaError_t attempt() const {
    try {
      body_(run_);
      return cudaSuccess;
    } catch (const Stop& stop) {
      return stop.fault;
    } catch (const std::bad_alloc&) {
      report_error("cuBLAS ran out of memory for a wider copy of a matrix");
      return cudaErrorLaunchFailure;
    }
  }

  const Run run_;
  const Call::Body body_;
};

// A graph shows it as a host node.
struct RoutineWork final : HostWork {
  explicit RoutineWork(std::shared_ptr<Routine> held)
      : HostWork({[](void* data) { static_cast<Routine*>(data)->run(); }, held.get()}),
        routine(std::move(held)) {}
  void submit(Context&, Queue& queue) const override { queue.compute(routine); }

  const std::shared_ptr<Routine> routine;
};

bool is_mapped(const void* pointer) {
  unsigned char is_resident;
  uintptr_t page = reinterpret_cast<uintptr_t>(pointer) & -uintptr_t(getpagesize());
  return mincore(reinterpret_cast<void*>(page), 1, &is_resident) == 0 || errno != ENOMEM;
}

}  // namespace

KeptError::KeptError() : last_(this_thread().last_error) {}
KeptError::~KeptError() { this_thread().last_error = last_; }

bool is_live(const cublasContext* handle) {
  bool is_aligned = reinterpret_cast<uintptr_t>(handle) % alignof(cublasContext) == 0;
  return handle && is_aligned && is_mapped(handle) && handle->mark == cublasContext::kMark;
}

cublasStatus_t lacking(const char* function, const char* part) {
  if (part)
    report_error("anywarp's `%s` does not provide %s", function, part);
  else
    report_error("`%s` is not in the part of cuBLAS that anywarp provides", function);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

Call::Call(const char* function, const cublasContext* handle)
    : name(function),
      status(is_live(handle) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED),
      settings(status ? cublasContext() : *handle) {}

Call& Call::known(bool are_modes_valid) {
  if (fails(are_modes_valid))
    report_error("`%s` is given an operation, side, fill mode or algorithm that it lacks", name);
  return *this;
}

Call& Call::sizes(std::initializer_list<int64_t> sizes) {
  for (int64_t size : sizes)
    if (fails(size >= 0)) report_error("`%s` is given a size of %ld", name, size);
  return *this;
}

Call& Call::spaced(std::initializer_list<Matrix> matrices) {
  for (const Matrix& matrix : matrices)
    if (fails(matrix.is_spaced()))
      report_error("`%s` is given %ld as the leading dimension of `%s`, which needs %ld or more",
                   name, matrix.ld, matrix.name, larger<int64_t>(matrix.rows, 1));
  return *this;
}

Call& Call::stepped(std::initializer_list<Matrix> vectors) {
  for (const Matrix& vector : vectors)
    if (fails(vector.ld))
      report_error("`%s` is given 0 as the increment of `%s`", name, vector.name);
  return *this;
}

Call& Call::require(bool condition, cublasStatus_t otherwise) {
  if (!status && !condition) status = otherwise;
  return *this;
}

Scalar Call::scalar(const char* parameter, const void* pointer, cudaDataType type) const {
  return {parameter, status ? nullptr : pointer, type, is_on_device()};
}

cublasStatus_t Call::submit(bool has_work, Body body) const {
  if (status || !has_work) return status;
  KeptError kept;
  cudaError_t error = with_stream(settings.stream, [&](Context& context, const StreamRef& stream) {
    auto routine = std::make_shared<Routine>(name, std::move(body));
    if (context.captures.find(*stream)) return capture<RoutineWork>(context, *stream, routine);
    context.enqueue(stream).compute(routine);
    return launched(context, *stream);
  });
  return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t Call::wait() const {
  KeptError kept;
  cudaError_t error = cudaStreamSynchronize(settings.stream);
  if (error == cudaErrorStreamCaptureUnsupported) return CUBLAS_STATUS_INTERNAL_ERROR;
  return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

}  // namespace anywarp::blas

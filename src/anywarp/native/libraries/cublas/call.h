// One call of the library: its handle, the checks of its arguments, and its way into a stream.
#pragma once

#include <functional>

#include "operands.h"

// A handle is known by its mark, so it can pass between the copies of the library in a process.
struct cublasContext {
  static constexpr uint64_t kMark = 0x3173'616c'6277'6100;

  volatile uint64_t mark = kMark;
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int processor_target = 0;
};

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

// A failure inside the library does not show in the program's cudaGetLastError.
class KeptError {
 public:
  KeptError();
  ~KeptError();

 private:
  const cudaError_t last_;
};

bool is_live(const cublasContext* handle);
// Says on stderr what anywarp does not provide, and returns the status for that.
cublasStatus_t lacking(const char* function, const char* part = nullptr);

constexpr bool is_valid(cublasOperation_t trans) { return unsigned(trans) <= CUBLAS_OP_C; }
constexpr bool is_valid(cublasFillMode_t uplo) { return unsigned(uplo) <= CUBLAS_FILL_MODE_UPPER; }
constexpr bool is_valid(cublasDiagType_t diag) { return unsigned(diag) <= CUBLAS_DIAG_UNIT; }
constexpr bool is_valid(cublasSideMode_t side) { return unsigned(side) <= CUBLAS_SIDE_RIGHT; }

class Call {
 public:
  using Body = std::function<void(const Run&)>;

  Call(const char* name, const cublasContext* handle);

  // The first check that fails gives the status. All but `require` also say why, on stderr.
  template <class... Modes> Call& modes(Modes... modes) { return known((is_valid(modes) && ...)); }
  Call& known(bool are_modes_valid);
  Call& sizes(std::initializer_list<int64_t> sizes);
  Call& spaced(std::initializer_list<Matrix> matrices);
  Call& stepped(std::initializer_list<Matrix> vectors);
  Call& require(bool condition, cublasStatus_t otherwise = CUBLAS_STATUS_INVALID_VALUE);

  Scalar scalar(const char* name, const void* pointer, cudaDataType type) const;

  // Runs `body` in the stream's order, unless a check failed or there is nothing to do.
  cublasStatus_t submit(bool has_work, Body body) const;
  // Stores what `find` returns, or zero if it has no work. A result on the host is there on return.
  template <class Find>
  cublasStatus_t answer(bool has_work, void* result, cudaDataType type, Find find) {
    Matrix place = {"result", result, type, 1, 1, 1};
    Access access = is_on_device() ? Access::Write : Access::Answer;
    auto store = [=](const Run& run) {
      using Found = decltype(find(run));
      Found found = has_work ? find(run) : Found{};
      View<Found>(run, place, access)[0] = found;
    };
    if (require(result).status || is_on_device()) return submit(true, store);
    if (!has_work) return store(Run(name, 0)), status;
    cublasStatus_t status = submit(true, store);
    return status ? status : wait();
  }

  const char* const name;
  cublasStatus_t status;
  cublasContext settings;

 private:
  bool is_on_device() const { return settings.pointer_mode == CUBLAS_POINTER_MODE_DEVICE; }
  cublasStatus_t wait() const;
  // True if this is the first failure.
  bool fails(bool is_valid) { return !status && require(is_valid).status; }
};

}  // namespace anywarp::blas
#pragma GCC visibility pop

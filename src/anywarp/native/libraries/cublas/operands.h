// The matrices and scalars of a routine, and how it reaches their elements while it runs.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <type_traits>

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

using Complex = _Complex float;
using DoubleComplex = _Complex double;

template <class T> extern const cudaDataType kTypeOf;
template <> inline constexpr cudaDataType kTypeOf<int> = CUDA_R_32I;
template <> inline constexpr cudaDataType kTypeOf<float> = CUDA_R_32F;
template <> inline constexpr cudaDataType kTypeOf<double> = CUDA_R_64F;
template <> inline constexpr cudaDataType kTypeOf<Complex> = CUDA_C_32F;
template <> inline constexpr cudaDataType kTypeOf<DoubleComplex> = CUDA_C_64F;

// The type that has the arithmetic for one of the API's.
template <class T> struct Arithmetic { using Type = T; };
template <> struct Arithmetic<cuComplex> { using Type = Complex; };
template <> struct Arithmetic<cuDoubleComplex> { using Type = DoubleComplex; };

template <class T> constexpr bool kIsComplex = !std::is_arithmetic_v<T>;
template <class T> using Real = std::remove_reference_t<decltype(__real__ std::declval<T&>())>;

template <class T> T conjugate(T x) {
  if constexpr (kIsComplex<T>) __imag__ x = -__imag__ x;
  return x;
}

// Calls `body` with a zero of the type that BLAS computes `type` in. A double holds any product of
// 8-bit matrices exactly.
template <class Body> auto with_arithmetic(cudaDataType type, Body body) {
  if (type == CUDA_C_32F) return body(Complex{});
  if (type == CUDA_C_64F) return body(DoubleComplex{});
  return type == CUDA_R_64F || type == CUDA_R_32I ? body(0.0) : body(0.0f);
}

// Zero for a type that no routine takes.
size_t size_of(cudaDataType type);

// Stored by columns. A vector is one row, whose `ld` is its increment and so may be negative.
struct Matrix {
  const char* name;
  const void* data;
  cudaDataType type;
  int64_t rows, columns, ld;
  // A batch is `stride` elements apart, unless `data` is a list of pointers.
  int64_t stride = 0;
  bool is_list = false;
  bool is_triangle = false;  // the other half may be uninitialised

  // Whether `ld` suits its rows.
  bool is_spaced() const { return ld >= (rows > 1 ? rows : 1); }
  Matrix emptied() const { return {name, nullptr, type, 0, 0, 1}; }
  Matrix triangle() const { return {name, data, type, rows, columns, ld, stride, is_list, true}; }
  Matrix transposed_if(bool transposed) const {
    return transposed ? Matrix{name, data, type, columns, rows, ld, stride, is_list} : *this;
  }
};

// A value that was copied from the host, or is read from the device when the routine runs.
class Scalar {
 public:
  Scalar(const char* name, const void* pointer, cudaDataType type, bool is_on_device);

  bool is_given() const { return place_.data; }
  bool may_be_zero() const;
  bool is_known_zero() const { return !is_on_device_ && may_be_zero(); }

 private:
  friend class Run;

  Matrix place_;
  bool is_on_device_;
  alignas(16) char copy_[16] = {};
};

// A result that the host waits for is not in device memory.
enum class Access { Read, Write, Update, Answer };

// Thrown to end a routine that cannot go on.
struct Stop {
  cudaError_t fault;
};

// One run of a routine. All use of memory goes through it, so that a checker sees it.
class Run {
 public:
  Run(const char* routine, uint64_t ticket) : routine_(routine), ticket_(ticket) {}

  void admit(const Matrix& matrix, Access access) const;
  Matrix item(const Matrix& batch, int index) const;
  template <class T> T value(const Scalar& scalar) const;

 private:
  const char* routine_;
  uint64_t ticket_;
};

// Copies between memory and elements of type T that are `ld` apart.
template <class T> void load(const Matrix& from, T* to, int64_t ld);
template <class T> void store(const T* from, int64_t ld, const Matrix& to);

// A matrix as elements of type T: its own, or a copy that is written back at the end.
template <class T> class View {
 public:
  View(const Run& run, const Matrix& matrix, Access access = Access::Read);
  ~View();

  T& operator()(int64_t row, int64_t column) const { return data[row + column * ld]; }
  // A vector with a negative increment starts at its far end.
  T& operator[](int64_t index) const {
    return data[(ld < 0 ? index + 1 - matrix_.columns : index) * ld];
  }
  // BLAS takes a run of a vector by its lowest address, whichever way it runs.
  T* run(int64_t first, int count) const { return &(*this)[ld < 0 ? first + count - 1 : first]; }

  T* data;
  int ld;

 private:
  const Matrix matrix_;
  const Access access_;
  std::unique_ptr<T[]> copy_;
};

// How a routine uses the matrix that it scales by `beta` and adds to.
template <class T> Access scaled_by(T beta) { return beta == T{} ? Access::Write : Access::Update; }

}  // namespace anywarp::blas
#pragma GCC visibility pop

#include "operands.h"

#include <stdlib.h>
#include <string.h>

#include <exception>

#include "../../runtime/observer.h"
#include "../../runtime/support/report.h"

namespace anywarp::blas {
namespace {

// Nothing is mapped below this, so it catches a null pointer with an offset too.
constexpr uintptr_t kLowestAddress = 64 * kKiB;

struct Element {
  size_t bytes;
  const char* part;  // as a checker names the type
};

Element describe(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I:
    case CUDA_R_8U: return {1, "i8"};
    case CUDA_R_16F: return {2, "f16"};
    case CUDA_R_16BF: return {2, "bf16"};
    case CUDA_R_32I: return {4, "i32"};
    case CUDA_R_32F: return {4, "f32"};
    case CUDA_R_64F: return {8, "f64"};
    case CUDA_R_64U: return {8, "ptr"};
    case CUDA_C_32F: return {8, "f32"};
    case CUDA_C_64F: return {16, "f64"};
    default: return {};
  }
}

// Calls `body` with the matrix's data, as a pointer to its own type.
template <class T, class Body> void with_elements(const Matrix& matrix, Body body) {
  void* data = const_cast<void*>(matrix.data);
  if (matrix.type == kTypeOf<T>) return body(static_cast<T*>(data));
  if constexpr (std::is_same_v<T, float>) {
    if (matrix.type == CUDA_R_16F) body(static_cast<__half*>(data));
    if (matrix.type == CUDA_R_16BF) body(static_cast<__nv_bfloat16*>(data));
  }
  if constexpr (!kIsComplex<T>) {
    if (matrix.type == CUDA_R_8I) body(static_cast<int8_t*>(data));
    if (matrix.type == CUDA_R_8U) body(static_cast<uint8_t*>(data));
    if (matrix.type == CUDA_R_32I) body(static_cast<int32_t*>(data));
  }
}

template <class From, class To>
void convert(const Matrix& shape, const From* from, int64_t from_ld, To* to, int64_t to_ld) {
  using Between = std::conditional_t<std::is_integral_v<To>, int64_t, From>;  // integers wrap
  for (int64_t column = 0, rows = shape.rows; column < shape.columns; ++column)
    for (int64_t row = 0; row < rows; ++row)
      to[row + column * to_ld] = To(Between(from[row + column * from_ld]));
}

}  // namespace

size_t size_of(cudaDataType type) { return describe(type).bytes; }

template <class T> void load(const Matrix& from, T* to, int64_t ld) {
  with_elements<T>(from, [&](auto* data) { convert(from, data, labs(from.ld), to, ld); });
}

template <class T> void store(const T* from, int64_t ld, const Matrix& to) {
  with_elements<T>(to, [&](auto* data) { convert(to, from, ld, data, labs(to.ld)); });
}

Scalar::Scalar(const char* name, const void* pointer, cudaDataType type, bool is_on_device)
    : place_{name, pointer, type, 1, 1, 1}, is_on_device_(is_on_device) {
  if (pointer && !is_on_device) memcpy(copy_, pointer, size_of(type));
}

bool Scalar::may_be_zero() const {
  return is_on_device_ || with_arithmetic(place_.type, [&](auto zero) {
           return Run(nullptr, 0).value<decltype(zero)>(*this) == zero;
         });
}

void Run::admit(const Matrix& matrix, Access access) const {
  if (!matrix.rows || !matrix.columns || access == Access::Answer) return;
  auto [size, part] = describe(matrix.type);
  Operand operand = {matrix.name,
                     part,
                     static_cast<const char*>(matrix.data),
                     matrix.rows * size,
                     labs(matrix.ld) * size,
                     size_t(matrix.columns),
                     access != Access::Write && !matrix.is_triangle,
                     access != Access::Read};
  if (observer && !observer->routine_uses(ticket_, operand)) throw Stop{cudaSuccess};
  if (reinterpret_cast<uintptr_t>(matrix.data) >= kLowestAddress) return;
  report_error("`%s` was given a null pointer for `%s`", routine_, matrix.name);
  throw Stop{cudaErrorIllegalAddress};
}

Matrix Run::item(const Matrix& batch, int index) const {
  Matrix item = batch;
  if (batch.is_list) {
    auto* entry = static_cast<const void* const*>(batch.data) + index;
    admit({batch.name, entry, CUDA_R_64U, 1, 1, 1}, Access::Read);
    item.data = *entry;
  } else {
    item.data = static_cast<const char*>(batch.data) + index * batch.stride * size_of(batch.type);
  }
  return item;
}

template <class T> T Run::value(const Scalar& scalar) const {
  Matrix place = scalar.place_;
  if (scalar.is_on_device_)
    admit(place, Access::Read);
  else
    place.data = scalar.copy_;
  T value{};
  load(place, &value, 1);
  return value;
}

template <class T>
View<T>::View(const Run& run, const Matrix& matrix, Access access)
    : data(static_cast<T*>(const_cast<void*>(matrix.data))),
      ld(matrix.ld),
      matrix_(matrix),
      access_(access) {
  run.admit(matrix, access);
  if (matrix.type == kTypeOf<T>) return;
  int64_t rows = larger<int64_t>(matrix.rows, 1);
  copy_.reset(data = new T[rows * matrix.columns]);
  ld = ld < 0 ? -rows : rows;
  if (access == Access::Read || access == Access::Update) load(matrix, data, rows);
}

template <class T> View<T>::~View() {
  if (copy_ && access_ != Access::Read && !std::uncaught_exceptions())
    store(data, abs(ld), matrix_);
}

#define INSTANTIATE(T)                            \
  template class View<T>;                         \
  template T Run::value<T>(const Scalar&) const;  \
  template void load(const Matrix&, T*, int64_t);
INSTANTIATE(int)
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(Complex)
INSTANTIATE(DoubleComplex)

}  // namespace anywarp::blas

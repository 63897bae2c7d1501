// What cuBLASLt does to a product before it stores it: a bias, an activation, or their gradients.
#pragma once

#include <math.h>

#include <vector>

#include "lt_descriptors.h"
#include "product.h"

#pragma GCC visibility push(hidden)
namespace anywarp::blas {

class Epilogue {
 public:
  // The bits of a `cublasLtEpilogue_t`.
  enum Step : uint32_t {
    kRelu = 2,
    kBias = 4,
    kReluGradient = 8,
    kBiasGradient = 16,
    kGelu = 32,
    kGeluGradient = 64,
    kAux = 128,
    kSumsA = 256,
    kSumsB = 512,
  };

  Epilogue(const Operation& operation, const Matrix& D) : steps_(operation.epilogue) {
    auto or_same = [&](int32_t type) {
      return type == Operation::kSameType ? D.type : cudaDataType(type);
    };
    int64_t length = has(kSumsB) ? D.columns : D.rows;
    bias = {"bias", operation.bias, or_same(operation.bias_type), 1, length, 1};
    bias.stride = operation.bias_stride;
    bool is_mask = has(kRelu | kReluGradient);
    int64_t unit = is_mask ? 8 : 1;  // a mask is measured in bits
    aux = {"aux", operation.aux, is_mask ? CUDA_R_8U : or_same(operation.aux_type),
           (D.rows + unit - 1) / unit, D.columns, operation.aux_ld / unit};
    aux.stride = operation.aux_stride / unit;
    is_aux_in_bytes = operation.aux_ld % unit == 0 && operation.aux_stride % unit == 0;
  }

  bool has(uint32_t steps) const { return steps_ & steps; }
  bool is_plain() const { return steps_ == CUBLASLT_EPILOGUE_DEFAULT; }
  bool has_bias() const { return has(kBias | kBiasGradient | kSumsA | kSumsB); }

  template <class T>
  void apply(const Run& run, const Product& product, const View<T>& d, int index) const {
    auto each = [rows = product.D.rows, columns = product.D.columns](auto visit) {
      for (int64_t column = 0; column < columns; ++column)
        for (int64_t row = 0; row < rows; ++row) visit(row, column);
    };
    if (has(kBias)) {
      View<T> added(run, run.item(bias, index));
      each([&](int64_t i, int64_t j) { d(i, j) += added.data[i]; });
    }
    if (has(kAux) && has(kGelu)) {
      View<T> before(run, run.item(aux, index), Access::Write);
      each([&](int64_t i, int64_t j) { before(i, j) = d(i, j); });
    }
    if (has(kAux) && has(kRelu)) {
      View<int> mask(run, run.item(aux, index), Access::Write);
      each([&](int64_t i, int64_t j) {
        mask(i / 8, j) = (i % 8 ? mask(i / 8, j) : 0) | (d(i, j) >= 0) << i % 8;
      });
    }
    if (has(kGelu)) each([&](int64_t i, int64_t j) { d(i, j) *= gate(d(i, j)); });
    if (has(kRelu)) each([&](int64_t i, int64_t j) { d(i, j) = d(i, j) < 0 ? 0 : d(i, j); });
    if (has(kGeluGradient)) {
      View<T> before(run, run.item(aux, index));
      each([&](int64_t i, int64_t j) { d(i, j) *= gelu_slope(before(i, j)); });
    }
    if (has(kReluGradient)) {
      View<int> mask(run, run.item(aux, index));
      each([&](int64_t i, int64_t j) { d(i, j) = mask(i / 8, j) >> i % 8 & 1 ? d(i, j) : 0; });
    }
    if (has(kBiasGradient)) sum(run, product.D, d, true, index);
    if (has(kSumsA))
      sum(run, product.A, View<T>(run, run.item(product.A, index)), !product.transa, index);
    if (has(kSumsB))
      sum(run, product.B, View<T>(run, run.item(product.B, index)), product.transb, index);
  }

  Matrix bias, aux;
  bool is_aux_in_bytes;  // each column of a mask has to start on one

 private:
  // GELU is x (1 + tanh u) / 2, which is x / (1 + exp(-2u)), for u = kSlope (x + kCubic x^3).
  static constexpr double kSlope = 0.7978845608028654, kCubic = 0.044715;

  template <class T> static T gate(T x) {
    return 1 / (1 + exp(T(-2 * kSlope) * (x + T(kCubic) * x * x * x)));
  }

  template <class T> static T gelu_slope(T x) {
    T open = gate(x);
    return open + open * (1 - open) * x * T(2 * kSlope) * (1 + T(3 * kCubic) * x * x);
  }

  // The bias becomes the sum of each row, or of each column.
  template <class T>
  void sum(const Run& run, const Matrix& shape, const View<T>& terms, bool of_rows,
           int index) const {
    std::vector<double> sums(bias.columns);
    for (int64_t column = 0; column < shape.columns; ++column)
      for (int64_t row = 0; row < shape.rows; ++row)
        sums[of_rows ? row : column] += terms(row, column);
    View<T> to(run, run.item(bias, index), Access::Write);
    for (int64_t i = 0; i < bias.columns; ++i) to[i] = sums[i];
  }

  uint32_t steps_;
};

}  // namespace anywarp::blas
#pragma GCC visibility pop

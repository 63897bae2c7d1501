// Routines on vectors.
#include <cmath>
#include <functional>

#include "entries.h"

namespace {

// Stores what `find` makes of a vector, or zero if there is none.
template <class T, class Find>
cublasStatus_t reduce(Call& call, const Matrix& x, void* result, cudaDataType type, Find find) {
  return call.answer(x.columns > 0 && x.ld > 0, result, type,
                     [=](const Run& run) { return find(View<T>(run, x)); });
}

template <class T> cublasStatus_t asum(Call& call, const Matrix& x, void* result) {
  return reduce<T>(call, x, result, kTypeOf<Real<T>>, [=](const View<T>& from) {
    return in_pairs(0, x.columns, [&](int64_t first, int count) {
      return openblas::asum<T>(count, &from[first], from.ld);
    });
  });
}

template <class T>
cublasStatus_t nrm2(Call& call, const Matrix& x, void* result,
                    cudaDataType type = kTypeOf<Real<T>>) {
  return reduce<T>(call, x, result, type, [=](const View<T>& from) {
    return openblas::nrm2<T>(int(x.columns), from.data, from.ld);
  });
}

// The first element whose magnitude none beats, counted from 1. A NaN loses, unlike in OpenBLAS.
template <class T, class Beats> cublasStatus_t extreme(Call& call, const Matrix& x, void* result) {
  return reduce<T>(call, x, result, CUDA_R_32I, [=](const View<T>& from) {
    int place = 0;
    Real<T> best = NAN;
    for (int i = 0; i < x.columns; ++i) {
      Real<T> size = std::abs(__real__ from[i]) + std::abs(Real<T>(__imag__ from[i]));
      if (Beats()(size, best) || (std::isnan(best) && !std::isnan(size))) best = size, place = i;
    }
    return place + 1;
  });
}

template <class T>
cublasStatus_t dot(Call& call, openblas::Routine<T> routine, const Matrix& x, const Matrix& y,
                   void* result) {
  return call.answer(x.columns > 0, result, x.type, [=](const Run& run) {
    View<T> left(run, x), right(run, y);
    return in_pairs(0, x.columns, [&](int64_t first, int count) {
      return routine(count, left.run(first, count), left.ld, right.run(first, count), right.ld);
    });
  });
}

template <class T>
cublasStatus_t axpy(Call& call, const Scalar& alpha, const Matrix& x, const Matrix& y) {
  return call.require(alpha.is_given()).submit(x.columns > 0, [=](const Run& run) {
    View<T> from(run, x), to(run, y, Access::Update);
    openblas::axpy<T>(int(x.columns), run.value<T>(alpha), from.data, from.ld, to.data, to.ld);
  });
}

// OpenBLAS would turn a NaN times zero into zero.
template <class T, class Factor = T>
cublasStatus_t scal(Call& call, const Scalar& alpha, const Matrix& x) {
  return call.require(alpha.is_given()).submit(x.columns > 0 && x.ld > 0, [=](const Run& run) {
    Factor factor = run.value<Factor>(alpha);
    View<T> scaled(run, x, Access::Update);
    for (int64_t i = 0, n = x.columns; i < n; ++i) scaled(0, i) *= factor;
  });
}

template <class T>
cublasStatus_t move(Call& call, openblas::Routine<void> routine, const Matrix& x, Access of_x,
                    const Matrix& y, Access of_y) {
  return call.submit(x.columns > 0, [=](const Run& run) {
    View<T> from(run, x, of_x), to(run, y, of_y);
    routine(int(x.columns), from.data, from.ld, to.data, to.ld);
  });
}

template <class T>
cublasStatus_t rot(Call& call, const Matrix& x, const Matrix& y, const Scalar& c, const Scalar& s) {
  return call.require(c.is_given() && s.is_given()).submit(x.columns > 0, [=](const Run& run) {
    View<T> one(run, x, Access::Update), other(run, y, Access::Update);
    openblas::rot<T>(int(x.columns), one.data, one.ld, other.data, other.ld,
                     run.value<Real<T>>(c), run.value<Real<T>>(s));
  });
}

// The type that the Ex routines compute in, for vectors of a type.
cudaDataType widened(cudaDataType type) {
  return type == CUDA_R_16F || type == CUDA_R_16BF ? CUDA_R_32F : type;
}

template <class Body>
cublasStatus_t with_types(Call& call, cudaDataType type, bool others_agree, Body body) {
  cudaDataType wide = widened(type);
  bool is_float =
      wide == CUDA_R_32F || wide == CUDA_R_64F || wide == CUDA_C_32F || wide == CUDA_C_64F;
  call.require(is_float && others_agree, CUBLAS_STATUS_NOT_SUPPORTED);
  return with_arithmetic(wide, body);
}

cublasStatus_t dot_ex(const char* name, bool conjugates, __CUBLAS_DOT_EX) {
  Call call(name, handle);
  bool agree = yType == xType && resultType == xType && execution == widened(xType);
  return with_types(call, xType, agree, [&](auto zero) {
    using T = decltype(zero);
    return dot<T>(call, conjugates ? openblas::dotc<T> : openblas::dotu<T>,
                  {"x", x, xType, 1, n, incx}, {"y", y, yType, 1, n, incy}, result);
  });
}

}  // namespace

cublasStatus_t cublasDotEx(__CUBLAS_DOT_EX) {
  return dot_ex(__func__, false, handle, n, x, xType, incx, y, yType, incy, result, resultType,
                execution);
}

cublasStatus_t cublasDotcEx(__CUBLAS_DOT_EX) {
  return dot_ex(__func__, true, handle, n, x, xType, incx, y, yType, incy, result, resultType,
                execution);
}

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType,
                            const void* x, cudaDataType xType, int incx, void* y,
                            cudaDataType yType, int incy, cudaDataType execution) {
  Call call(__func__, handle);
  bool agree = yType == xType && alphaType == execution && execution == widened(xType);
  return with_types(call, xType, agree, [&](auto zero) {
    return axpy<decltype(zero)>(call, call.scalar("alpha", alpha, alphaType),
                                {"x", x, xType, 1, n, incx}, {"y", y, yType, 1, n, incy});
  });
}

cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType alphaType,
                            void* x, cudaDataType xType, int incx, cudaDataType execution) {
  Call call(__func__, handle);
  bool agree = alphaType == execution && execution == widened(xType);
  return with_types(call, xType, agree, [&](auto zero) {
    return scal<decltype(zero)>(call, call.scalar("alpha", alpha, alphaType),
                                {"x", x, xType, 1, n, incx});
  });
}

cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void* x, cudaDataType xType,
                            int incx, void* result, cudaDataType resultType,
                            cudaDataType execution) {
  Call call(__func__, handle);
  cudaDataType real = xType == CUDA_C_32F ? CUDA_R_32F : xType == CUDA_C_64F ? CUDA_R_64F : xType;
  return with_types(call, xType, resultType == real && execution == widened(real), [&](auto zero) {
    using T = decltype(zero);
    return nrm2<T>(call, {"x", x, xType, 1, n, incx}, result, resultType);
  });
}

#define __CUBLAS_EACH "../native/libraries/cublas/level1_entries.h"
#include <anywarp/blas/each_type.h>

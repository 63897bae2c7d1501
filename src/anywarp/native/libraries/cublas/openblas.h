// OpenBLAS's routines by type. Its Fortran interface takes every argument by address, which lets
// one template call them all, and needs none of its headers.
#pragma once

#include "operands.h"

#define OPENBLAS_NAMED(name, Result, s, d, c, z)                       \
  extern "C" void s##_(), d##_(), c##_(), z##_();                      \
  namespace anywarp::blas::openblas {                                  \
  template <class T>                                                   \
  constexpr Routine<Result> name = {choose<T>(s##_, d##_, c##_, z##_)}; \
  }
#define OPENBLAS(name) OPENBLAS_NAMED(name, void, s##name, d##name, c##name, z##name)

namespace anywarp::blas::openblas {

using Address = void (*)();

template <class T> constexpr Address choose(Address s, Address d, Address c, Address z) {
  return std::is_same_v<Real<T>, float> ? (kIsComplex<T> ? c : s) : (kIsComplex<T> ? z : d);
}

template <class T> const void* by_address(const T& value) { return &value; }
template <class T> const void* by_address(T* pointer) { return pointer; }
inline const void* by_address(cublasOperation_t trans) { return &"NTC"[trans]; }
inline const void* by_address(cublasFillMode_t uplo) { return &"LU"[uplo]; }
inline const void* by_address(cublasDiagType_t diag) { return &"NU"[diag]; }
inline const void* by_address(cublasSideMode_t side) { return &"LR"[side]; }

template <class Result> struct Routine {
  Address address;

  template <class... Arguments> Result operator()(const Arguments&... arguments) const {
    using Function = Result (*)(decltype(by_address(arguments))...);
    return reinterpret_cast<Function>(address)(by_address(arguments)...);
  }
};

}  // namespace anywarp::blas::openblas

OPENBLAS_NAMED(asum, Real<T>, sasum, dasum, scasum, dzasum)
OPENBLAS_NAMED(nrm2, Real<T>, snrm2, dnrm2, scnrm2, dznrm2)
OPENBLAS_NAMED(dotu, T, sdot, ddot, cdotu, zdotu)
OPENBLAS_NAMED(dotc, T, sdot, ddot, cdotc, zdotc)
OPENBLAS_NAMED(rot, void, srot, drot, csrot, zdrot)
OPENBLAS(axpy)
OPENBLAS(copy)
OPENBLAS(swap)

// For real numbers, Hermitian is symmetric.
OPENBLAS_NAMED(geru, void, sger, dger, cgeru, zgeru)
OPENBLAS_NAMED(gerc, void, sger, dger, cgerc, zgerc)
OPENBLAS_NAMED(hemv, void, ssymv, dsymv, chemv, zhemv)
OPENBLAS_NAMED(her, void, ssyr, dsyr, cher, zher)
OPENBLAS(gemv)
OPENBLAS(trmv)
OPENBLAS(trsv)

OPENBLAS_NAMED(hemm, void, ssymm, dsymm, chemm, zhemm)
OPENBLAS_NAMED(herk, void, ssyrk, dsyrk, cherk, zherk)
OPENBLAS(gemm)
OPENBLAS(symm)
OPENBLAS(syrk)
OPENBLAS(trmm)
OPENBLAS(trsm)

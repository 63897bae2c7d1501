// Part of level1.cpp.

#define REDUCTION(name, Result, ...)                                                    \
  ENTRY(name, (cublasHandle_t handle, int n, const Given* x, int incx, Result* result), \
        __VA_ARGS__(call, VECTOR(x, n, incx), result))
#define DOT(name, routine)                                                                 \
  ENTRY(name,                                                                              \
        (cublasHandle_t handle, int n, const Given* x, int incx, const Given* y, int incy, \
         Given* result),                                                                   \
        dot(call, openblas::routine<Number>, VECTOR(x, n, incx), VECTOR(y, n, incy), result))

REDUCTION(__INDEX(amax), int, extreme<Number, std::greater<>>)
REDUCTION(__INDEX(amin), int, extreme<Number, std::less<>>)
REDUCTION(__MAGNITUDE(nrm2), __REAL, nrm2<Number>)
REDUCTION(__MAGNITUDE(asum), __REAL, asum<Number>)

ENTRY(__TYPED(copy), (cublasHandle_t handle, int n, const Given* x, int incx, Given* y, int incy),
      move<Number>(call, openblas::copy<Number>, VECTOR(x, n, incx), Access::Read,
                   VECTOR(y, n, incy), Access::Write))
ENTRY(__TYPED(swap), (cublasHandle_t handle, int n, Given* x, int incx, Given* y, int incy),
      move<Number>(call, openblas::swap<Number>, VECTOR(x, n, incx), Access::Update,
                   VECTOR(y, n, incy), Access::Update))
ENTRY(__TYPED(scal), (cublasHandle_t handle, int n, const Given* alpha, Given* x, int incx),
      scal<Number>(call, SCALAR(alpha), VECTOR(x, n, incx)))
ENTRY(__TYPED(axpy),
      (cublasHandle_t handle, int n, const Given* alpha, const Given* x, int incx, Given* y,
       int incy),
      axpy<Number>(call, SCALAR(alpha), VECTOR(x, n, incx), VECTOR(y, n, incy)))
ENTRY(__BY_REAL(rot),
      (cublasHandle_t handle, int n, Given* x, int incx, Given* y, int incy, const __REAL* c,
       const __REAL* s),
      rot<Number>(call, VECTOR(x, n, incx), VECTOR(y, n, incy), SCALAR(c), SCALAR(s)))

#if __IS_COMPLEX
ENTRY(__BY_REAL(scal), (cublasHandle_t handle, int n, const __REAL* alpha, Given* x, int incx),
      scal<Number, __REAL>(call, SCALAR(alpha), VECTOR(x, n, incx)))
DOT(__TYPED(dotu), dotu)
DOT(__TYPED(dotc), dotc)
#else
DOT(__TYPED(dot), dotu)
#endif

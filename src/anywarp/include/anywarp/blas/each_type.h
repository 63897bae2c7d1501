// Includes the file that __CUBLAS_EACH names once for each of BLAS's four types, with:
//
//   __SCALAR, __REAL     the type, and that of its magnitude
//   __IS_COMPLEX
//   __TYPED(axpy)        Caxpy
//   __INDEX(amax)        Icamax
//   __MAGNITUDE(nrm2)    Scnrm2
//   __BY_REAL(scal)      Csscal, or Sscal for a real type

#define __IS_COMPLEX 0
#define __MAGNITUDE __TYPED
#define __BY_REAL __TYPED
#define __SCALAR float
#define __REAL float
#define __TYPED(name) S##name
#define __INDEX(name) Is##name
#include __CUBLAS_EACH
#include "forget_type.h"

#define __IS_COMPLEX 0
#define __MAGNITUDE __TYPED
#define __BY_REAL __TYPED
#define __SCALAR double
#define __REAL double
#define __TYPED(name) D##name
#define __INDEX(name) Id##name
#include __CUBLAS_EACH
#include "forget_type.h"

#define __IS_COMPLEX 1
#define __MAGNITUDE(name) Sc##name
#define __BY_REAL(name) Cs##name
#define __SCALAR cuComplex
#define __REAL float
#define __TYPED(name) C##name
#define __INDEX(name) Ic##name
#include __CUBLAS_EACH
#include "forget_type.h"

#define __IS_COMPLEX 1
#define __MAGNITUDE(name) Dz##name
#define __BY_REAL(name) Zd##name
#define __SCALAR cuDoubleComplex
#define __REAL double
#define __TYPED(name) Z##name
#define __INDEX(name) Iz##name
#include __CUBLAS_EACH
#include "forget_type.h"

#undef __CUBLAS_EACH

// What the routines share, and the words in which their entries are written. An `_entries.h` file
// is compiled once for each of BLAS's types, through each_type.h.
#pragma once

#include "call.h"
#include "openblas.h"
#include "pairwise.h"

using namespace anywarp::blas;

struct Triangle {
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  cublasDiagType_t diag;
};

#define JOINED(start, end) start##end
#define EXPORTED(name) JOINED(cublas, name)
// Defines a function of the API that returns `result`, which may use `call`.
#define ENTRY(name, parameters, ...)       \
  cublasStatus_t EXPORTED(name) parameters { \
    Call call(__func__, handle);           \
    return __VA_ARGS__;                    \
  }

#define Given __SCALAR                     // the type as the API has it
#define Number Arithmetic<__SCALAR>::Type  // and as we compute with it

// These describe a parameter, and take its name for messages.
#define MATRIX(A, rows, columns, ...) Matrix{#A, A, kTypeOf<Number>, rows, columns, __VA_ARGS__}
#define VECTOR(x, n, ...) MATRIX(x, 1, n, __VA_ARGS__)
#define LIST(A, rows, columns, ld) MATRIX(A, rows, columns, ld, 0, true)
#define SCALAR(alpha) \
  call.scalar(#alpha, alpha, kTypeOf<Arithmetic<std::decay_t<decltype(*alpha)>>::Type>)

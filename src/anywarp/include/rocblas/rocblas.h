// What programs that compute with hipBLAS ask of rocBLAS. Its own routines are missing.
#pragma once

#define ROCBLAS_VERSION_MAJOR 4
#define ROCBLAS_VERSION_MINOR 4
#define ROCBLAS_VERSION_PATCH 0

// It loads kernels ahead of their use, and ours are part of the program.
static inline void rocblas_initialize(void) {}

// The functions of cuBLASLt that fail when they are called, each with its first parameter.
// Define __CUBLAS_LACKS first, which this takes back.

__CUBLAS_LACKS(LtMatmulAlgoGetIds, cublasLtHandle_t)
__CUBLAS_LACKS(LtMatmulAlgoInit, cublasLtHandle_t)
__CUBLAS_LACKS(LtMatmulAlgoCapGetAttribute, const cublasLtMatmulAlgo_t*)
__CUBLAS_LACKS(LtMatmulAlgoConfigGetAttribute, const cublasLtMatmulAlgo_t*)
__CUBLAS_LACKS(LtMatmulAlgoConfigSetAttribute, cublasLtMatmulAlgo_t*)
__CUBLAS_LACKS(LtMatrixTransform, cublasLtHandle_t)
__CUBLAS_LACKS(LtMatrixTransformDescCreate, cublasLtMatrixTransformDesc_t*)
__CUBLAS_LACKS(LtMatrixTransformDescInit, cublasLtMatrixTransformDesc_t)
__CUBLAS_LACKS(LtMatrixTransformDescDestroy, cublasLtMatrixTransformDesc_t)
__CUBLAS_LACKS(LtMatrixTransformDescGetAttribute, cublasLtMatrixTransformDesc_t)
__CUBLAS_LACKS(LtMatrixTransformDescSetAttribute, cublasLtMatrixTransformDesc_t)
__CUBLAS_LACKS(LtHeuristicsCacheGetCapacity, size_t*)
__CUBLAS_LACKS(LtHeuristicsCacheSetCapacity, size_t)
__CUBLAS_LACKS(LtLoggerSetCallback, cublasLtLoggerCallback_t)
__CUBLAS_LACKS(LtLoggerSetFile, FILE*)
__CUBLAS_LACKS(LtLoggerOpenFile, const char*)
__CUBLAS_LACKS(LtLoggerSetLevel, int)
__CUBLAS_LACKS(LtLoggerSetMask, int)

#undef __CUBLAS_LACKS

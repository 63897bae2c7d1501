// cuBLAS and cuBLASLt, with one odd argument at a time. Each line ends with a digest of C, if that changed.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "probe.h"

constexpr int kFloats = 1024;
constexpr auto F32 = CUDA_R_32F, F16 = CUDA_R_16F, I8 = CUDA_R_8I, I32 = CUDA_R_32I;
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;

// Converts to a pointer of any type, so that one list of arguments serves S, D, C and Z.
struct Any {
  template <class Element> operator Element*() const { return (Element*)address; }
  void* address;
};

// Good arguments for every routine. A fault spoils one.
struct Arguments {
  cublasHandle_t h;
  int m = 4, n = 4, k = 4, lda = 4, ldb = 4, ldc = 4, incx = 1, incy = 1, count = 2;
  cublasOperation_t trans = N;
  cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
  cublasSideMode_t side = CUBLAS_SIDE_LEFT;
  cublasDiagType_t diag = CUBLAS_DIAG_UNIT;
  Any alpha, beta, result;
} x;

cublasHandle_t h;
cublasLtHandle_t lt;
cudaStream_t stream;
Any A, B, C, As, Cs;
bool is_double;
double one[2], zero[2], result[2], initial[kFloats];
float host[kFloats];
int i;
size_t bytes;
cublasLtMatmulDesc_t operation;
cublasLtMatrixLayout_t layout;
cublasLtMatmulPreference_t preference;
cublasLtMatmulHeuristicResult_t best;

void put(void* to, int index, double value) {
  is_double ? ((double*)to)[index] = value : ((float*)to)[index] = value;
}
double get(void* from, int index) { return is_double ? ((double*)from)[index] : ((float*)from)[index]; }

void set_up() {
  if (!h) {
    cublasCreate(&h), cublasLtCreate(&lt), cudaStreamCreate(&stream);
    for (Any* each : {&A, &B, &C, &As, &Cs}) cudaMalloc(&each->address, sizeof initial);
    void *as[] = {A, A}, *cs[] = {C, (char*)C + 512};
    cudaMemcpy(As, as, sizeof as, cudaMemcpyDefault), cudaMemcpy(Cs, cs, sizeof cs, cudaMemcpyDefault);
  }
  cublasSetStream(h, stream), cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
  for (int i = 0; i < kFloats; ++i) put(initial, i, i * 7 % 5 - 2);
  for (Any each : {A, B, C}) cudaMemcpy(each, initial, sizeof initial, cudaMemcpyDefault);
  memset(one, 0, sizeof one), put(one, 0, 1), memset(result, 0, sizeof result), put(result, 0, 7);
  x = {h}, x.alpha = x.beta = {one}, x.result = {result};
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, F32);
  cublasLtMatrixLayoutCreate(&layout, F32, 4, 4, 4);
  cublasLtMatmulPreferenceCreate(&preference);
  cudaDeviceSynchronize();
}

bool tear_down() {
  double final[kFloats], digest = 0;
  if (cudaError_t fault = cudaMemcpy(final, C, sizeof final, cudaMemcpyDefault)) return show({"| then", fault}), false;
  bool has_changed = false;
  for (int i = 0; i < kFloats; ++i) digest += (i + 1) * get(final, i), has_changed |= get(final, i) != get(initial, i);
  if (has_changed) show({"| C", digest + 0});
  return true;
}

struct Fault {
  const char* name;
  const char* parameter;  // that a routine has to have, for this fault to apply
  void (*apply)();
};

#define FAULT(member, value) {#member " = " #value ": ", "x." #member ",", [] { x.member = decltype(x.member)(value); }}
const Fault kFaults[] = {
    {"", "x.h,", [] {}}, FAULT(h, nullptr), FAULT(m, 0), FAULT(m, -1), FAULT(n, 0), FAULT(n, -1), FAULT(k, 0), FAULT(k, -1),
    FAULT(lda, 3), FAULT(ldb, 3), FAULT(ldc, 3), FAULT(incx, 0), FAULT(incx, -1), FAULT(incy, -1), FAULT(count, 0),
    FAULT(count, -1), FAULT(trans, 1), FAULT(trans, 2), FAULT(trans, 7), FAULT(uplo, 2), FAULT(side, 2), FAULT(diag, 2),
    FAULT(alpha, Any{zero}), FAULT(beta, Any{zero})};

// S meets every fault. The other types share its checks, so they meet those that depend on the type.
void routine(const std::string& name, std::string parameters, cublasStatus_t (*call)()) {
  char type = name[6] == 'I' ? toupper(name[7]) : name[6];
  is_double = type == 'D' && name.find("Ex") == name.npos || type == 'Z';
  parameters += ",";
  for (const Fault& fault : kFaults) {
    bool applies = type == 'S' || name.find("Ex") != name.npos || name.find("Che") != name.npos || !*fault.name ||
                   strstr(fault.name, "trans = 1") || strstr(fault.name, "trans = 2") || strstr(fault.name, "n = -1");
    heading = fault.name;
    auto spoiled = [&] { return fault.apply(), call(); };
    if (applies && parameters.find(fault.parameter) != parameters.npos)
      PROBE_AS(name.c_str(), false, spoiled(), name[6] == 'I' ? *(int*)result : get(result, 0) + 0)
  }
  heading = "", is_double = false;
}

#define ROUTINE(name, ...) routine("cublas" #name, "x.h, " #__VA_ARGS__, [] { return cublas##name(x.h, __VA_ARGS__); });
#define REAL(name, ...) ROUTINE(S##name, __VA_ARGS__) ROUTINE(D##name, __VA_ARGS__)
#define COMPLEX(name, ...) ROUTINE(C##name, __VA_ARGS__) ROUTINE(Z##name, __VA_ARGS__)
#define ALL(name, ...) REAL(name, __VA_ARGS__) COMPLEX(name, __VA_ARGS__)
#define EACH(s, d, c, z, ...) ROUTINE(s, __VA_ARGS__) ROUTINE(d, __VA_ARGS__) ROUTINE(c, __VA_ARGS__) ROUTINE(z, __VA_ARGS__)

void routines() {
  EACH(Isamax, Idamax, Icamax, Izamax, x.n, A, x.incx, x.result)
  EACH(Isamin, Idamin, Icamin, Izamin, x.n, A, x.incx, x.result)
  EACH(Sasum, Dasum, Scasum, Dzasum, x.n, A, x.incx, x.result)
  EACH(Snrm2, Dnrm2, Scnrm2, Dznrm2, x.n, A, x.incx, x.result)
  EACH(Srot, Drot, Csrot, Zdrot, x.n, B, 1, C, x.incy, x.alpha, x.beta)
  ALL(axpy, x.n, x.alpha, A, x.incx, C, x.incy)
  ALL(copy, x.n, A, x.incx, C, x.incy)
  ALL(swap, x.n, B, 2, C, x.incy)
  ALL(scal, x.n, Any{zero}, C, x.incx)
  ROUTINE(Csscal, x.n, Any{zero}, C, x.incx)
  ROUTINE(Zdscal, x.n, Any{zero}, C, x.incx)
  REAL(dot, x.n, A, x.incx, B, x.incy, x.result)
  COMPLEX(dotu, x.n, A, x.incx, B, x.incy, x.result)
  COMPLEX(dotc, x.n, A, x.incx, B, x.incy, x.result)
  ROUTINE(AxpyEx, x.n, x.alpha, F32, A, F32, x.incx, C, F32, x.incy, F32)
  ROUTINE(ScalEx, x.n, Any{zero}, F32, C, F32, x.incx, F32)
  ROUTINE(Nrm2Ex, x.n, A, F32, x.incx, x.result, F32, F32)
  ROUTINE(DotEx, x.n, A, F32, x.incx, B, F32, x.incy, x.result, F32, F32)
  ROUTINE(DotcEx, x.n, A, F32, x.incx, B, F32, x.incy, x.result, F32, F32)
  ALL(gemv, x.trans, x.m, x.n, x.alpha, A, x.lda, B, x.incx, x.beta, C, x.incy)
  ALL(gemvBatched, x.trans, x.m, x.n, x.alpha, As, x.lda, As, x.incx, x.beta, Cs, x.incy, x.count)
  ALL(gemvStridedBatched, x.trans, x.m, x.n, x.alpha, A, x.lda, 0, B, x.incx, 4, x.beta, C, x.incy, 16, x.count)
  EACH(Sger, Dger, Cgeru, Zgeru, x.m, x.n, x.alpha, A, x.incx, B, x.incy, C, x.ldc)
  COMPLEX(gerc, x.m, x.n, x.alpha, A, x.incx, B, x.incy, C, x.ldc)
  EACH(Ssymv, Dsymv, Chemv, Zhemv, x.uplo, x.n, x.alpha, A, x.lda, B, x.incx, x.beta, C, x.incy)
  EACH(Ssyr, Dsyr, Cher, Zher, x.uplo, x.n, x.alpha, A, x.incx, C, x.ldc)
  ALL(trmv, x.uplo, x.trans, x.diag, x.n, A, x.lda, C, x.incx)
  ALL(trsv, x.uplo, x.trans, x.diag, x.n, A, x.lda, C, x.incx)
  ALL(symm, x.side, x.uplo, x.m, x.n, x.alpha, A, x.lda, B, x.ldb, x.beta, C, x.ldc)
  COMPLEX(hemm, x.side, x.uplo, x.m, x.n, x.alpha, A, x.lda, B, x.ldb, x.beta, C, x.ldc)
  ALL(syrk, x.uplo, x.trans, x.n, x.k, x.alpha, A, x.lda, x.beta, C, x.ldc)
  COMPLEX(herk, x.uplo, x.trans, x.n, x.k, x.alpha, A, x.lda, x.beta, C, x.ldc)
  ALL(trmm, x.side, x.uplo, x.trans, x.diag, x.m, x.n, x.alpha, A, x.lda, B, x.ldb, C, x.ldc)
  ALL(trsm, x.side, x.uplo, x.trans, x.diag, x.m, x.n, x.alpha, A, x.lda, C, x.ldc)
  ALL(trsmBatched, x.side, x.uplo, x.trans, x.diag, x.m, x.n, x.alpha, As, x.lda, Cs, x.ldc, x.count)
  ALL(geam, x.trans, N, x.m, x.n, x.alpha, A, x.lda, x.beta, B, x.ldb, C, x.ldc)
  ALL(dgmm, x.side, x.m, x.n, A, x.lda, B, x.incx, C, x.ldc)
  ALL(gemm, x.trans, N, x.m, x.n, x.k, x.alpha, A, x.lda, B, x.ldb, x.beta, C, x.ldc)
  ALL(gemmBatched, x.trans, N, x.m, x.n, x.k, x.alpha, As, x.lda, As, x.ldb, x.beta, Cs, x.ldc, x.count)
  ALL(gemmStridedBatched, x.trans, N, x.m, x.n, x.k, x.alpha, A, x.lda, 0, B, x.ldb, 4, x.beta, C, x.ldc, 16, x.count)
  ROUTINE(Hgemm, x.trans, N, x.m, x.n, x.k, Any{zero}, A, x.lda, B, x.ldb, Any{zero}, C, x.ldc)
  ROUTINE(HgemmBatched, x.trans, N, x.m, x.n, x.k, Any{zero}, As, x.lda, As, x.ldb, Any{zero}, Cs, x.ldc, x.count)
  ROUTINE(HgemmStridedBatched, x.trans, N, x.m, x.n, x.k, Any{zero}, A, x.lda, 0, B, x.ldb, 4, Any{zero}, C, x.ldc, 16, x.count)
  ROUTINE(SgemmEx, x.trans, N, x.m, x.n, x.k, x.alpha, A, F32, x.lda, B, F32, x.ldb, x.beta, C, F32, x.ldc)
  ROUTINE(GemmEx, x.trans, N, x.m, x.n, x.k, x.alpha, A, F32, x.lda, B, F32, x.ldb, x.beta, C, F32, x.ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
  ROUTINE(GemmBatchedEx, x.trans, N, x.m, x.n, x.k, x.alpha, As, F32, x.lda, As, F32, x.ldb, x.beta, Cs, F32, x.ldc, x.count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
  ROUTINE(GemmStridedBatchedEx, x.trans, N, x.m, x.n, x.k, x.alpha, A, F32, x.lda, 0, B, F32, x.ldb, 4, x.beta, C, F32, x.ldc, 16, x.count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)
}

const char* fill(Any to, std::vector<float> values) {
  cudaMemcpy(to, values.data(), values.size() * sizeof(float), cudaMemcpyDefault);
  return "given";
}

// The result goes to B, whose digest is not taken.
cublasStatus_t bytes_gemm(cublasOperation_t transa, cublasOperation_t transb, int3 size, int lda, int ldb, int ldc, int offset = 0, cudaDataType to = I32) {
  const int whole = 1;
  return cublasGemmEx(h, transa, transb, size.x, size.y, size.z, to == I32 ? (void*)&whole : one, (char*)A + offset, I8, lda, A, I8, ldb, zero, B, to, ldc,
                      to == I32 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t matmul(const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout) {
  return cublasLtMatmul(lt, operation, one, A, layout, B, layout, beta, c, c_layout, C, d_layout, nullptr, nullptr, 0, stream);
}

// Captures a call, and launches the graph.
template <class Call> std::string captured(Call call) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  std::string status = Term(call()).text;
  cudaError_t error = cudaStreamEndCapture(stream, &graph);
  if (!error) cudaGraphInstantiate(&exec, graph), cudaGraphLaunch(exec, stream), cudaStreamSynchronize(stream);
  return status + " " + Term(error).text;
}
#define CAPTURED(...) captured([] { return __VA_ARGS__; })

void cases() {
  routines();
  cublasHandle_t made;
  cublasLtHandle_t made_lt;
  cudaStream_t in;
  cublasMath_t math;
  cublasPointerMode_t pointers;
  cublasAtomicsMode_t atomics;
  cublasLtMatmulDescOpaque_t own_operation;
  cublasLtMatrixLayoutOpaque_t own_layout;
  cublasLtMatmulPreferenceOpaque_t own_preference;
  PROBE(cublasCreate(&made), cublasGetStream(made, &in), in, cublasGetMathMode(made, &math), math,
        cublasGetPointerMode(made, &pointers), pointers, cublasGetAtomicsMode(made, &atomics),
        atomics, cublasGetSmCountTarget(made, &i), i, cublasDestroy(made))
  PROBE(cublasLtCreate(&made_lt), cublasLtDestroy(made_lt))
  PROBE(cublasGetMathMode(h, nullptr), cublasGetPointerMode(h, nullptr),
        cublasGetAtomicsMode(h, nullptr), cublasGetSmCountTarget(h, nullptr))
  PROBE(cublasGetMathMode(nullptr, &math), cublasGetStream(nullptr, &in),
        cublasSetPointerMode(nullptr, pointers), cublasSetAtomicsMode(nullptr, atomics),
        cublasSetSmCountTarget(nullptr, 0))
  PROBE(cublasGetVersion(h, &i), i / 10000, cublasGetProperty(MAJOR_VERSION, &i), i,
        cublasGetCudartVersion() / 1000, cublasLtGetVersion() / 10000)
  PROBE(cublasGetStatusName(cublasStatus_t(2)), cublasGetStatusString(cublasStatus_t(2)))
  for (int mode : {-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 19, 23, 24, 31, 32, 33, 64, 77})
    PROBE(mode, cublasSetMathMode(h, cublasMath_t(mode)), cublasGetMathMode(h, &math), math)
  PROBE(cublasSetSmCountTarget(h, 1), cublasSetSmCountTarget(h, 99999),
        cublasSetSmCountTarget(h, 0))
  PROBE(cublasSetWorkspace(h, nullptr, 0), cublasSetWorkspace(h, B, 0),
        cublasSetWorkspace(h, nullptr, 64))
  PROBE(cublasSetVector(-1, 4, host, 1, C, 1), cublasSetVector(0, 4, nullptr, 1, nullptr, 1),
        cublasSetVector(2, 4, host, -1, C, 1), cublasSetVectorAsync(2, 4, host, 2, C, 3, stream))
  PROBE(cublasGetVector(2, 4, A, 0, host, 1), cublasGetVectorAsync(2, -4, A, 1, host, 1, stream),
        cublasGetVector(2, 4, A, 1, C, 2))
  PROBE(cublasSetMatrix(0, 2, 4, host, 0, C, 0),
        cublasSetMatrixAsync(3, 1, 4, host, 2, C, 2, stream),
        cublasGetMatrix(2, 0, 4, A, 2, host, 2),
        cublasGetMatrixAsync(2, -1, 4, A, 2, host, 2, stream))
  PROBE(cublasSetVector(2, 4, host, 1, nullptr, 1))
  for (std::vector<float> values : {std::vector<float>{1, NAN, 3, 2}, {NAN, 1, 3, 2}, {3, 1, 2, NAN}, {NAN, NAN, NAN, NAN}, {2, -INFINITY, INFINITY, 2}, {0, 0, 0, 0}, {1e30f, 1e30f, 1e-30f, 0}, {1e-30f, 1e-30f, 0, 0}}) {
    heading = "";
    for (float value : values) heading += Term(value).text + " ";
    PROBE(fill(A, values), cublasIsamax(h, 4, A, 1, &i), i, cublasIsamin(h, 4, A, 1, &i), i,
          cublasIcamax(h, 2, A, 1, &i), i, cublasIcamin(h, 2, A, 1, &i), i)
    PROBE(fill(A, values), cublasSnrm2(h, 4, A, 1, host), fabs(host[0]),
          cublasSasum(h, 4, A, 1, host), fabs(host[0]))
  }
  heading = "NaN: ";
  PROBE(fill(A, {NAN}), cublasSaxpy(h, 4, Any{zero}, A, 1, C, 1))
  PROBE(fill(A, {NAN, NAN}), cublasSger(h, 4, 4, Any{zero}, A, 1, B, 1, C, 4),
        cublasSsyr(h, x.uplo, 4, Any{zero}, A, 1, C, 4))
  PROBE(fill(A, {NAN, NAN}),
        cublasSsymm(h, x.side, x.uplo, 4, 4, Any{zero}, A, 4, B, 4, x.beta, C, 4),
        cublasSsyrk(h, x.uplo, N, 4, 4, Any{zero}, A, 4, x.beta, C, 4))
  PROBE(fill(C, {NAN, NAN}),
        cublasSsymm(h, x.side, x.uplo, 4, 4, x.alpha, A, 4, B, 4, Any{zero}, C, 4))
  PROBE(fill(C, {NAN, NAN}), cublasSsyrk(h, x.uplo, N, 4, 4, x.alpha, A, 4, Any{zero}, C, 4))
  PROBE(fill(C, {NAN, NAN}), cublasStrsm(h, x.side, x.uplo, N, x.diag, 4, 4, Any{zero}, A, 4, C, 4))
  PROBE(fill(B, {NAN, NAN}),
        cublasStrmm(h, x.side, x.uplo, N, x.diag, 4, 4, Any{zero}, A, 4, B, 4, C, 4))
  heading = "";
  for (auto [transa, transb] : {std::pair{N, N}, {T, N}, {N, T}, {T, T}}) {
    heading = "int8, operations " + Term(transa).text + Term(transb).text + ": ";
    auto with = [&, transa = transa, transb = transb](int3 size, auto... rest) { return bytes_gemm(transa, transb, size, rest...); };
    PROBE(with({4, 4, 4}, 4, 4, 4), with({4, 4, 4}, 6, 4, 4), with({4, 4, 4}, 4, 6, 4),
          with({4, 4, 4}, 4, 4, 5))
    PROBE(with({3, 4, 4}, 4, 4, 4), with({4, 3, 4}, 4, 4, 4), with({4, 4, 3}, 4, 4, 4),
          with({1, 1, 1}, 1, 1, 1))
    PROBE(with({4, 4, 4}, 4, 4, 4, 1), with({4, 4, 4}, 4, 4, 4, 4), with({0, 3, 3}, 3, 3, 3),
          with({3, 3, 0}, 3, 3, 3))
    PROBE(with({4, 4, 4}, 4, 4, 4, 0, F32), with({3, 3, 3}, 3, 3, 3, 0, F32))
  }
  heading = "";
  PROBE(cublasSgemm(h, N, N, 4, 4, 4, x.alpha, A, 4, B, 4, x.beta, C, 4),
        CAPTURED(cublasSgemm(h, N, N, 4, 4, 4, x.alpha, A, 4, B, 4, x.beta, C, 4)))
  PROBE(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE), cublasSdot(h, 4, A, 1, B, 1, B),
        CAPTURED(cublasSdot(h, 4, A, 1, A, 1, C)))
  PROBE(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE), cublasSdot(h, 0, A, 1, B, 1, C),
        cublasSnrm2(h, 4, A, 0, (float*)C + 1))
  PROBE(CAPTURED(cublasSdot(h, 0, A, 1, B, 1, host)))
  PROBE_AND_RESTART(CAPTURED(cublasSdot(h, 4, A, 1, B, 1, host)))
  PROBE(matmul(zero, nullptr, nullptr, layout))
  PROBE(matmul(zero, B, nullptr, layout))
  PROBE(matmul(one, B, nullptr, layout))
  PROBE(matmul(one, C, layout, nullptr))
  PROBE(cublasLtMatmulAlgoGetHeuristic(lt, operation, layout, layout, nullptr, layout, preference, 1, &best, &i))
  PROBE(cublasLtMatmulAlgoGetHeuristic(lt, operation, layout, layout, layout, layout, preference, 1, &best, &i),
        cublasLtMatmulAlgoCheck(lt, operation, layout, layout, layout, layout, &best.algo, &best),
        cublasLtMatmulAlgoCheck(lt, operation, layout, layout, layout, layout, nullptr, &best))
  PROBE(cublasLtMatmulDescCreate(nullptr, CUBLAS_COMPUTE_32F, F32),
        cublasLtMatrixLayoutCreate(nullptr, F32, 4, 4, 4), cublasLtMatmulPreferenceCreate(nullptr))
  PROBE(cublasLtMatmulDescInit(&own_operation, CUBLAS_COMPUTE_32F, F32),
        cublasLtMatrixLayoutInit(&own_layout, F32, 0, 0, 0),
        cublasLtMatmulPreferenceInit(&own_preference))
  PROBE(cublasLtMatmulDescDestroy(nullptr), cublasLtMatrixLayoutDestroy(nullptr),
        cublasLtMatmulPreferenceDestroy(nullptr))
  PROBE(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4),
        cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, zero, 8),
        cublasLtMatmulDescGetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, result, 8, &bytes))
  PROBE(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_LD, zero, 4),
        cublasLtMatrixLayoutGetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, nullptr),
        cublasLtMatrixLayoutGetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &i, 4, &bytes),
        i, bytes)
  PROBE(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, zero, 4),
        cublasLtMatmulPreferenceGetAttribute(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, &i, 4, &bytes),
        i)
}

// spmv: a sparse matrix in compressed rows of uneven length times a vector, one thread a row.
#include "harness.h"

constexpr int kRows = 262144;
constexpr int kBlock = 256;

__global__ void spmv(float* y, const int* starts, const int* columns, const float* values,
                     const float* x) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

int main() {
    std::vector<int> starts(kRows + 1);
    for (int row = 0; row < kRows; ++row) starts[row + 1] = starts[row] + 8 + (hashed(row, 0) >> 28);
    std::vector<int> columns(starts.back());
    std::vector<float> y(kRows), x(kRows), values(columns.size());
    for (int i = 0; i < kRows; ++i) x[i] = unit(i, 1);
    for (size_t j = 0; j < columns.size(); ++j) {
        columns[j] = hashed(j, 2) >> 14;
        values[j] = unit(j, 3);
    }
    auto* d_y = upload(y);
    auto* d_starts = upload(starts);
    auto* d_columns = upload(columns);
    auto* d_values = upload(values);
    auto* d_x = upload(x);

    double ms = best_time(d_y, y.size(), Output::Overwritten, [&] {
        spmv<<<kRows / kBlock, kBlock>>>(d_y, d_starts, d_columns, d_values, d_x);
    });
    report("spmv", ms, d_y, y.size(), 0.5);
}

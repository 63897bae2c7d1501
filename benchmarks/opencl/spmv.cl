// spmv: a sparse matrix in compressed rows of uneven length times a vector, one thread a row.
#ifdef WARP
__attribute__((intel_reqd_sub_group_size(WARP)))
#endif
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void spmv(global float* restrict y, global const int* restrict starts,
                 global const int* restrict columns, global const float* restrict values,
                 global const float* restrict x) {
    INDEX row = get_global_id(0);
    float sum = 0.0f;
    for (INDEX j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

// scan: running sums within each block, by doubling steps through shared memory.
#ifdef WARP
__attribute__((intel_reqd_sub_group_size(WARP)))
#endif
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void scan(global int* restrict out, global const int* restrict in) {
    local int sums[256];
    INDEX t = get_local_id(0), i = get_global_id(0);
    sums[t] = in[i];
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = t >= step ? sums[t - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[t] += before;
    }
    out[i] = sums[t];
}

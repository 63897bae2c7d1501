// OpenCL's sub-groups are warps to the rules.

kernel void ladder(global float* out, global const float* in) {
    float v = in[get_global_id(0)];
    for (int d = 16; d > 0; d /= 2)  // finds shuffle-ladder
        v += sub_group_shuffle_xor(v, d);
    if (get_sub_group_local_id() == 0) out[get_sub_group_id()] = v;
}

kernel void counted_by_32(global float* out, global const float* in) {
    float sum = sub_group_reduce_add(in[get_global_id(0)]);
    int t = get_local_id(0);
    if (t % 32 == 0) out[t / 32] = sum;  // finds lane-arithmetic
}

kernel void first_word(global uint* out, global const int* in) {
    uint4 votes = sub_group_ballot(in[get_global_id(0)] > 0);
    if (sub_group_elect()) out[get_sub_group_id()] = popcount(votes.x);  // finds narrow-mask
}

kernel void stride(global float* row, int n) {
    for (int i = get_sub_group_local_id(); i < n; i += 32) row[i] *= 2;  // finds mixed-warp-size
}

kernel void slots(global float* out) {
    local float slot[32];  // finds array-size
    slot[get_sub_group_local_id()] = out[0];
}

kernel void mirror(global int* data, local int* box) {
    int t = get_local_id(0);
    box[t] = data[t];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);  // finds lockstep-exchange
    data[t] = box[t ^ 63];
}

kernel void last(global int* data) {
    int sum = sub_group_scan_inclusive_add(data[get_global_id(0)]);
    data[get_global_id(0)] = sub_group_broadcast(sum, 31);  // finds shuffle-source
}

// The rest is portable.

static float sum_of_32(float v) {
    for (int d = 16; d > 0; d /= 2) v += intel_sub_group_shuffle_xor(v, d);
    return v;
}

#define LANES 32
__attribute__((intel_reqd_sub_group_size(LANES))) kernel void required(global float* out) {
    float v = sum_of_32(out[get_global_id(0)]);
    if (get_sub_group_local_id() == 0) out[get_sub_group_id()] = v;
}

__attribute__((reqd_work_group_size(LANES, 1, 1))) kernel void small_group(global uint* out) {
    out[get_global_id(0)] = sub_group_ballot(out[0] > get_local_id(0)).x;
}

kernel void both_words(global uint* out, global const int* in) {
    uint4 votes = sub_group_ballot(in[get_global_id(0)] > 0);
    out[get_global_id(0)] = popcount(votes.x) + popcount(votes.y);
}

kernel void follows(global float* out, global const float* in) {
    float v = in[get_global_id(0)];
    for (int d = get_max_sub_group_size() / 2; d > 0; d /= 2) v += sub_group_shuffle_down(v, d);
    v *= sub_group_ballot_bit_count(sub_group_ballot(v > 0));
    if (get_sub_group_local_id() == 0) out[get_sub_group_id()] = v;
}

kernel void clusters(global float* out, global const float* in) {
    float sum = sub_group_clustered_reduce_add(in[get_global_id(0)], 32);
    if (get_local_id(0) % 32 == 0) out[get_global_id(0) / 32] = sum;
}

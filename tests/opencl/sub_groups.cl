// Each kernel writes a row of `out` for each work-item.

#define ROW(T) global T* row = out + get_global_linear_id() * columns

static void describe(global int* row) {
    *row++ = get_max_sub_group_size();
    *row++ = get_sub_group_size();
    *row++ = get_num_sub_groups();
    *row++ = get_sub_group_id();
    *row++ = get_sub_group_local_id();
    *row++ = sub_group_reduce_add(1);
}

global int launches = 0;

kernel void places(global int* out, int columns) {
    ROW(int);
    describe(row);
    atomic_inc(&launches);
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void places_at_8(global int* out, int columns) {
    ROW(int);
    describe(row);
    atomic_inc(&launches);
}

kernel void uniform(global const int* in, global long* out, int columns) {
    ROW(long);
    int x = in[get_global_id(0)];
    *row++ = sub_group_reduce_min(x);
    *row++ = sub_group_reduce_max((float)x);
    *row++ = sub_group_scan_inclusive_add((long)x << 32);
    *row++ = sub_group_scan_exclusive_min(x);
    *row++ = sub_group_broadcast((char2)(0, x), 2).y;
    *row++ = sub_group_all(x < 0);
    *row++ = sub_group_any(x == -50);
    *row++ = sub_group_shuffle_xor((double)x, 1);
    *row++ = work_group_reduce_max(x);
    *row++ = work_group_scan_exclusive_add(x);
    *row++ = work_group_broadcast(x, 5);
    *row++ = work_group_any(x == -50);
}

kernel void moves(global const uint* in, global uint* out, int columns) {
    ROW(uint);
    uint x = intel_sub_group_block_read(in + get_sub_group_id() * get_max_sub_group_size());
    *row++ = sub_group_shuffle(x, 3 * get_sub_group_local_id() % get_sub_group_size());
    *row++ = sub_group_shuffle_up(x, 2);
    *row++ = sub_group_shuffle_down(x, 2);
    *row++ = sub_group_rotate(x, 3);
    *row++ = intel_sub_group_shuffle_down(x, x + 1000, 3);
    *row++ = intel_sub_group_shuffle_up(x + 1000, x, 3);
}

kernel void divergent(global const int* in, global long* out, int columns) {
    ROW(long);
    int x = in[get_global_id(0)];
    if (x % 3 == 0) return;
    uint4 positive = sub_group_ballot(x > 0);
    *row++ = as_long(positive.xy);
    *row++ = sub_group_ballot_bit_count(positive);
    *row++ = sub_group_ballot_exclusive_scan(positive);
    *row++ = sub_group_ballot_find_msb(sub_group_ballot(1));
    *row++ = sub_group_elect();
    *row++ = sub_group_broadcast_first(x);
    *row++ = sub_group_non_uniform_all_equal(x > -100);
    *row++ = sub_group_non_uniform_reduce_xor(x);
    *row++ = sub_group_non_uniform_scan_inclusive_add((float)x);
    *row++ = sub_group_non_uniform_scan_exclusive_logical_and(x > 0);
    *row++ = sub_group_clustered_reduce_max(x, 4);
}

// The compiler cannot see that a sub-group agrees on `rounds`. The language says that it must.
kernel void ragged(global const int* rounds, global int* out) {
    int total = 0;
    for (int n = 0; n < rounds[get_global_id(0)]; n++) total += sub_group_reduce_add(n);
    out[get_global_id(0)] = total;
}

kernel void where(global ulong* out) {
    global ulong* row = out + 4 * get_global_linear_id();
    for (uint axis = 0; axis < 4; axis++)
        row[axis] = get_global_id(axis) + 100 * get_group_id(axis) + 10000 * get_global_size(axis);
}

kernel void reverse(global int* data, local int* first, local long* second, constant int* bias) {
    local int fixed[64];
    size_t n = get_local_id(0), other = get_local_size(0) - 1 - n;
    first[n] = data[get_global_id(0)], second[n] = 1000, fixed[n] = *bias;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = first[other] + second[other] + fixed[other];
}

__attribute__((reqd_work_group_size(16, 1, 1))) kernel void gather(global float2* data) {
    local float2 tile[20];
    event_t done = async_work_group_strided_copy(tile, data, 20, 2, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy(data, tile, 20, 0);
    wait_group_events(1, &done);
}

kernel void count(global int* old, global atomic_uint* modern, global atomic_float* real) {
    local atomic_int ticket;
    if (get_local_id(0) == 0) atomic_init(&ticket, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int own = atomic_fetch_add_explicit(&ticket, 1, memory_order_relaxed, memory_scope_work_group);
    atomic_add(old, own);
    atom_min(old + 1, -own);
    for (int seen = 0, found; (found = atomic_cmpxchg(old + 2, seen, seen + 2)) != seen;) seen = found;
    uint expected = 0;
    while (!atomic_compare_exchange_weak(modern, &expected, expected + 3)) {}
    atomic_fetch_add(real, 0.5f);
}

int space_of(int* pointer) {
    return 1 * !!to_global(pointer) + 2 * !!to_local(pointer) + 4 * !!to_private(pointer);
}

kernel void spaces(global int* out) {
    local int shared;
    int own;
    vstore3((int3)(space_of(out), space_of(&shared), space_of(&own)), 0, out);
}

// Two work-items write different lanes of one vector.
kernel void lanes(global int2* out, int2 given) {
    if (get_local_id(0) == 0) out->x = given.y;
    else out->y = given.x;
}

kernel void calls_a_kernel(global int2* out) { lanes(out, (int2)(7, 8)); }

kernel void say(float4 v, char2 c) {
    printf("%.1v4hlf %v2hhd %s %d%% %lu\n", v, c, "text", get_local_size(0), 1UL << 40);
}

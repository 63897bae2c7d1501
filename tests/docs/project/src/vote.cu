__global__ void vote(int* out) { *out = __any_sync(0xffffffff, threadIdx.x); }

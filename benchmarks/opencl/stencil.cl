// stencil: one step of heat diffusion on a grid, with the edges clamped.
#ifdef WARP
__attribute__((intel_reqd_sub_group_size(WARP)))
#endif
__attribute__((reqd_work_group_size(32, 8, 1)))
kernel void stencil(global float* restrict out, global const float* restrict in,
                    int width, int height) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
            INDEX row = clamp(y + dy, (INDEX)0, (INDEX)(height - 1));
            INDEX col = clamp(x + dx, (INDEX)0, (INDEX)(width - 1));
            sum += in[row * width + col] * (dx == 0 && dy == 0 ? 0.2f : 0.1f);
        }
    out[y * width + x] = sum;
}

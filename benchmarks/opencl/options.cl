// options: Black-Scholes prices with a seasonal term. Transcendental functions at full precision.
#ifdef WARP
__attribute__((intel_reqd_sub_group_size(WARP)))
#endif
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void options(global float* restrict price, global const float* restrict spot,
                    global const float* restrict years, int n) {
    INDEX i = get_global_id(0);
    if (i >= n) return;
    float s = 50.0f + 100.0f * spot[i], t = 0.25f + 4.0f * years[i];
    float sigma = 0.3f + 0.05f * sin(6.2831853f * t), spread = sigma * sqrt(t);
    float d = (log(s / 100.0f) + 0.02f * t) / spread + 0.5f * spread;
    float held = 0.5f + 0.5f * erf(0.70710678f * d);
    float owed = 0.5f + 0.5f * erf(0.70710678f * (d - spread));
    price[i] = s * held - 100.0f * exp(-0.02f * t) * owed;
}

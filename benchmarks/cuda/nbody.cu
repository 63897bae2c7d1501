// nbody: all-pairs gravitational acceleration, bodies staged through a shared tile.
#include "harness.h"

constexpr int kN = 8192;  // a multiple of kBlock
constexpr int kBlock = 256;
constexpr float kSoftening = 0.01f;

// A body is (x, y, z, mass); acc holds three floats for each body.
__global__ void nbody(float* acc, const float4* bodies, int n) {
    __shared__ float4 tile[kBlock];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += kBlock) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < kBlock; ++j) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inv = rsqrtf(kSoftening + dx * dx + dy * dy + dz * dz);
            float pull = other.w * inv * inv * inv;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        __syncthreads();
    }
    acc[3 * i] = ax;
    acc[3 * i + 1] = ay;
    acc[3 * i + 2] = az;
}

int main() {
    std::vector<float> acc(3 * kN);
    std::vector<float4> bodies(kN);
    for (int i = 0; i < kN; ++i)
        bodies[i] = make_float4(unit(4 * i, 0), unit(4 * i + 1, 0), unit(4 * i + 2, 0),
                                unit(4 * i + 3, 0));
    auto* d_acc = upload(acc);
    auto* d_bodies = upload(bodies);

    double ms = best_time(d_acc, acc.size(), Output::Overwritten, [&] {
        nbody<<<kN / kBlock, kBlock>>>(d_acc, d_bodies, kN);
    });
    report("nbody", ms, d_acc, acc.size());
}

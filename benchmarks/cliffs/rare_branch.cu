// The hot path is a uniform load and arithmetic. A branch that is seldom taken has loops, which
// keep short sorted lists in the thread's own row.
#include "pairs.h"

constexpr int kN = 4096;

template <int kept>
__host__ __device__ __forceinline__ void search(const int* points, int n, int i, int* found) {
    const int x = points[2 * i], y = points[2 * i + 1];
    int distances[4 * kept];
    for (int& distance : distances) distance = 400;
    for (int j = 0; j < n; ++j) {
        const int dx = points[2 * j] - x, dy = points[2 * j + 1] - y, distance = dx * dx + dy * dy;
        if (distance >= 400) continue;
        const int list = ((dx > 0) * 2 + (dy > 0)) * kept;
        for (int place = 0; place < kept; ++place) {
            if (distance >= distances[list + place]) continue;
            for (int k = kept - 1; k > place; --k) {
                distances[list + k] = distances[list + k - 1];
                found[i * 4 * kept + list + k] = found[i * 4 * kept + list + k - 1];
            }
            distances[list + place] = distance;
            found[i * 4 * kept + list + place] = j;
            break;
        }
    }
}

template <int kept>
__global__ void nearest(const int* points, int n, int* found) {
    search<kept>(points, n, blockIdx.x * blockDim.x + threadIdx.x, found);
}

template <int kept>
void measure(const char* name, const int* points) {
    constexpr int kCells = 4 * kept * kN;
    int *found = managed<int>(kCells), *expected = managed<int>(kCells);
    int* one = managed<int>(4 * kN);
    for (int i = 0; i < kN; ++i) search<kept>(points, kN, i, expected);
    auto from_empty_lists = [&] {
        std::fill_n(found, kCells, 0);
        nearest<kept><<<kN / 256, 256>>>(points, kN, found);
    };
    compare(name, "lists of 1", 1.5, from_empty_lists,
            [&] { nearest<1><<<kN / 256, 256>>>(points, kN, one); }, same(found, expected, kCells));
}

int main() {
    int* points = managed<int>(2 * kN);
    for (int i = 0; i < 2 * kN; ++i) points[i] = hashed(i, 0) >> 19;
    measure<2>("rare lists of 2", points);
    measure<4>("rare lists of 4", points);
}

#include "launch.h"

__global__ void empty() {}

int main() {
    report_launch("anywarp", [] {
        empty<<<1, 32>>>();
        cudaDeviceSynchronize();
    });
    return cudaGetLastError();
}

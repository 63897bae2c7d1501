#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "launch.h"

int main() {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint n = 0; n < std::min(count, 8u); ++n) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[n], CL_DEVICE_TYPE_CPU, 1, &device, nullptr)) continue;
        char name[256];
        clGetPlatformInfo(platforms[n], CL_PLATFORM_NAME, sizeof name, name, nullptr);
        cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
        const char* source = "kernel void empty() {}";
        cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
        if (clBuildProgram(program, 1, &device, "", nullptr, nullptr)) return 1;
        cl_kernel kernel = clCreateKernel(program, "empty", nullptr);
        report_launch(name, [&, threads = size_t(32)] {
            clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &threads, &threads, 0, nullptr, nullptr);
            clFinish(queue);
        });
    }
}

"""From a source file to clang's IR: nvcc's dialect, HIP and OpenCL C."""

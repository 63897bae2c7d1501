# An ordinary CUDA project, whose tests run at both warp sizes on a machine with no GPU:
#
#   cmake -S . -B build -DCMAKE_CUDA_COMPILER=anywarp-nvcc -DCMAKE_CUDA_FLAGS=--warp-size=native
#   cmake --build build
#   ANYWARP_DEVICE=cpu32 ctest --test-dir build
#   ANYWARP_DEVICE=cpu64 ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(warps LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(sum STATIC sum.cu)
add_library(count SHARED count.cu)

add_executable(test_warps test_warps.cpp)
target_link_libraries(test_warps PRIVATE sum count CUDA::cudart)

enable_testing()
add_test(NAME warps COMMAND test_warps)

# Copy to .github/workflows/. It expects a copy of anywarp in third_party/, such as a submodule.
name: warp sizes
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - run: pipx install ./third_party/anywarp && anywarp setup
      - run: >
          cmake -S . -B build -DCMAKE_CUDA_COMPILER=anywarp-nvcc
          -DCMAKE_CUDA_FLAGS=--warp-size=native
      - run: cmake --build build --parallel
      - run: ANYWARP_DEVICE=cpu32 ctest --test-dir build --output-on-failure
      - run: ANYWARP_DEVICE=cpu64 ctest --test-dir build --output-on-failure

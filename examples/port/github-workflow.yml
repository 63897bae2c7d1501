# Copy to .github/workflows/. It expects a copy of anywarp in third_party/, such as a submodule.
name: warp sizes
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install ./third_party/anywarp pytest && anywarp setup
      - run: anywarp check *.cu
      - run: make NVCC=anywarp-clang
      - run: ANYWARP_DEVICE=cpu32 ./rows
      - run: ANYWARP_DEVICE=cpu64 ./rows
      - run: pytest test_rows.py --anywarp-sizes=32,64

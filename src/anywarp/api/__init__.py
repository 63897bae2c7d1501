"""The Python API. Users reach it through `anywarp`, which gives them the names in `public`.

module, kernels, variables    what users hold
program, native               a source's images, loaded into this process
arguments, arrays, dtypes     from Python's values to a kernel's parameters
building, catalogue           a cached image, and what it holds
compiling, pruning, debug_info    how one is made, in another process
"""

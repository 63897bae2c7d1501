"""The Python API. Users reach it through `anywarp`, which says what is public.

module, kernels, variables, results       what users hold
tools, replay, checking                   the commands' tools, on a launch or a module
program, native                           a source's images, loaded into this process
arguments, arrays, dtypes, work_groups    from Python's values to a kernel's parameters
building, languages, catalogue            a cached image, and what it holds
compiling, debug_info                     how one is made, in the process that `isolation` starts
pruning, declarations                     doing without the headers that host code needs
"""

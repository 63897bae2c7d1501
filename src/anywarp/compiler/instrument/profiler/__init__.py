"""What a GPU's compiler would make of a kernel, and the hooks that let the profiler count it."""

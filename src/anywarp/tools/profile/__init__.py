"""`anywarp profile`: run a program with counters, and report what its warps did."""

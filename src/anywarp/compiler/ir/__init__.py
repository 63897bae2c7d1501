"""A small typed form of LLVM IR, with the analyses and repairs that every pass shares."""

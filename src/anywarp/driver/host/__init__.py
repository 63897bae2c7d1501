"""The host's side of a CUDA file, from clang's IR to an object."""

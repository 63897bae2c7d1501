"""OpenCL C, translated to the IR that a CUDA file gives. What follows is the same for both."""

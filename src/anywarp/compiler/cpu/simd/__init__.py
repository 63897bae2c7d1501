"""The SIMD executor: one warp as one vector, with a mask of the lanes that are active."""

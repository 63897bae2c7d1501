"""What happens when a warp has one program counter, as a SIMD vector and an AMD wave do."""

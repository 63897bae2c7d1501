"""Matrix operations as one lane sees them: their definition, for all but the SIMD executor."""

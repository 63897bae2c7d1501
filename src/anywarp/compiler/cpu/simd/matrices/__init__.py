"""Matrix operations on whole fragments. Each form is one routine, which vector code calls."""

"""`anywarp sanitize` and `anywarp diff`: run a checked program, and read what it left behind."""

"""`anywarp diff`: compare checked runs at several warp sizes."""

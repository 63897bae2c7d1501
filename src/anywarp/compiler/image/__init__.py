"""Make a file's images: compile its units or find them in the cache, and link them."""

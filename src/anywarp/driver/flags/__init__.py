"""Reading a compiler's command line."""

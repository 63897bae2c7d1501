"""What every layer shares: messages, users' files, the cache, clang and child processes."""

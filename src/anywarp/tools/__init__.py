"""The tools that judge a program: `check`, `sanitize` with `diff`, and `profile`."""

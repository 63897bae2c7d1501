"""Add the checks of `sanitize` and `diff` to device code, above the hardware primitives."""

"""The passes that add a tool's hooks to device code."""

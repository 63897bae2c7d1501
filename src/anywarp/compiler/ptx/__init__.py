"""Inline PTX: its syntax, and its meaning in terms of the logical warp operations."""

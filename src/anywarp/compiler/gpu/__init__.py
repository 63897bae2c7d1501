"""The GPU back ends."""

"""Linking: the device link, the checks on mixed modes, and the host's link."""

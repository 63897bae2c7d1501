"""The analyses that passes share. Each may answer "unknown", which is never taken for "no"."""

"""Linking across files and modes, above the back ends.

`relocatable` is the stored form of a file's device code, `resolution` chooses and groups the units
of a link, and `join` makes one module of a group. `host` keeps host code of two widths apart, and
`mismatches` explains what cannot be linked.
"""

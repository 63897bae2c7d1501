"""From a command line's files and flags to a program.

`flags` and `invocation` read the command line, and `goals` names and writes a driver's files.
`build` is the way in, and all that a cache hit needs. It imports the modules that run tools only
on a miss: `unit` compiles one file, with `frontend` calling clang, and `linking` joins the objects,
with `device_link` for their device code and `link` for the host's.
"""

"""`anywarp check`: find and repair hard-coded warp sizes without running anything.

syntax/   libclang's AST, lowered to a small model of our own
flow/     an abstract interpreter, which turns that model into a trace of warp-level events
rules/    functions from a trace to symptoms, each with its manual page and its fix
"""

"""An abstract interpreter. It runs each kernel once on symbolic values, and records a trace.

Calls are inlined and a launch passes on its arguments and its shape, so a constant is followed
wherever it goes. A loop's body runs once, with a counter standing for all its iterations.
"""

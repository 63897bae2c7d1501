"""Races on shared memory that a GPU's timing hides, and that real code therefore has.

These passes order such accesses as a GPU does, and warn where they can show the race. What they
add waits for nobody, so a wrong guess costs only time.
"""

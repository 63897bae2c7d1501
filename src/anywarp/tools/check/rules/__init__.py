"""The rules. Each is a function from a trace to symptoms, and its docstring is its manual."""

from anywarp.tools.check.rules import lanes, launches, lockstep, masks, ptx, shuffles, storage
from anywarp.tools.check.rules.registry import RULES

__all__ = ["RULES", "lanes", "launches", "lockstep", "masks", "ptx", "shuffles", "storage"]

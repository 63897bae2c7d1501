"""The instructions, a family to a module. Importing a family adds its rows to the table."""

from anywarp.compiler.ptx.instructions import (
    atomic,
    barrier,
    bits,
    comparison,
    control,
    conversion,
    floating,
    integer,
    matrix,
    memory,
    shfl_vote_match,
    video,
)
from anywarp.compiler.ptx.table import FORMS, find_form

#: In the manual's order.
FAMILIES = (
    integer, bits, floating, comparison, conversion, memory, atomic, control,
    shfl_vote_match, barrier,
    matrix, video,
)  # fmt: skip

__all__ = ["FAMILIES", "FORMS", "find_form"]

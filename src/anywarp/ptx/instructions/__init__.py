"""The instructions, a family to a module. Importing a family adds its rows to the table."""

from anywarp.ptx.instructions import (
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
    video,
    warp,
)
from anywarp.ptx.table import FORMS, find_form

#: In the manual's order.
FAMILIES = (
    integer, bits, floating, comparison, conversion, memory, atomic, control, warp, barrier,
    matrix, video,
)  # fmt: skip

__all__ = ["FAMILIES", "FORMS", "find_form"]

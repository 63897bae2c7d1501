"""What an OpenCL kernel asks of a launch: room for its `local` pointers, and a work-group size."""

from __future__ import annotations

import struct
from typing import Final

from anywarp.api.catalogue import Signature
from anywarp.api.errors import ArgumentError

#: A `local` parameter's bytes. They are packed as a size, and the kernel takes an offset.
SLOT: Final = struct.Struct("=Q")
#: The size that stands for the shared memory in the launch's brackets.
FROM_BRACKETS: Final = 0
MOST_BYTES: Final = 2**24  # the device has less, and says so

_ALIGNMENT: Final = 128  # of `double16`


def place_buffers(signature: Signature, data: bytearray, shared_bytes: int) -> int:
    """Lay the buffers out after `shared_bytes`, and return where they end."""
    end = unclaimed = shared_bytes
    for parameter in (p for p in signature.parameters if p.type.kind == "local"):
        (size,) = SLOT.unpack_from(data, parameter.offset)
        if size != FROM_BRACKETS:
            SLOT.pack_into(data, parameter.offset, start := end + -end % _ALIGNMENT)
            end = start + size
        elif unclaimed:
            unclaimed = 0
        else:
            raise ArgumentError(
                f"parameter `{parameter.name}` of `{signature.name}` is `{parameter.type.name}`, "
                "so it needs a size in bytes"
            )
    return end


def require_block(signature: Signature, block: tuple[int, ...]) -> None:
    if signature.block != block:
        raise ArgumentError(
            f"cannot launch `{signature.name}`: its reqd_work_group_size is {signature.block}, "
            f"and the block is {block}"
        )

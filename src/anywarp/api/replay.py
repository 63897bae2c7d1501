"""Make a command out of one launch, for the tools that watch a process. See `player.cpp`.

It works on copies, so a kernel that strays cannot reach the interpreter's memory. Each array
becomes an allocation of exactly its size, and arrays that overlap share one.
"""

from __future__ import annotations

import bisect
import ctypes
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Final

from anywarp.api import native
from anywarp.api.arguments import Pointers
from anywarp.api.arrays import Array, address_of
from anywarp.api.building import Recipe
from anywarp.api.program import Call
from anywarp.objects import container
from anywarp.support.paths import INCLUDE_DIR, NATIVE_DIR
from anywarp.tools.sanitize.wording import GIVEN_AS

_ALIGNMENT: Final = 16
_PLAYER: Final = NATIVE_DIR / "player.cpp"


@contextmanager
def as_command(call: Call, recipes: Sequence[Recipe]) -> Iterator[list[str]]:
    """The command runs the image of whichever of `recipes` ANYWARP_DEVICE names."""
    kind, wanted = container.EntryKind.CPU_SHARED_OBJECT, call.function.wanted
    images = container.pack(
        [
            container.ContainerEntry(
                r.device.name, kind, r.options.warp_size, r.build(wanted).code, ()
            )
            for r in recipes
        ]
    )
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        player, script = Path(folder, "launch"), Path(folder, "script")
        flags = ["-std=c++17", f"-I{INCLUDE_DIR}", str(_PLAYER)]
        player.write_bytes(native.link_with_runtime(flags))
        player.chmod(0o700)
        with open(script, "wb") as file, native.turn:
            _write_script(file, call, images)
        yield [str(player), str(script)]


def _write_script(file: BinaryIO, call: Call, images: bytes) -> None:
    program, signature, image = call.program, call.function.signature, call.function.image
    variables = [program.variables[symbol] for symbol in image.addresses]
    assigned = [program.pointers.get(variable.symbol, {}) for variable in variables]
    named = [
        (next(p.name for p in reversed(signature.parameters) if p.offset <= offset), array)
        for offset, array in call.pointers.items()
    ]
    named += (
        (v.name, a) for v, held in zip(variables, assigned, strict=True) for a in held.values()
    )
    script = _Script(file, named)

    script.text(call.caller.file)
    script.numbers(call.caller.line)
    script.bytes(images)
    script.text(signature.symbol)
    script.numbers(len(variables))
    for variable in variables:
        script.text(variable.symbol)
        script.numbers(variable.type.size)
    script.arrays()
    for variable, pointers in zip(variables, assigned, strict=True):
        # Any other pointer is into this process, so the variable keeps its initial value.
        is_sent = variable.is_writable and (pointers or not variable.type.holds_pointers)
        size = variable.type.size if is_sent else 0
        script.value(_memory(program.address(variable), size), pointers)
    script.value(memoryview(call.data), call.pointers)
    script.numbers(len(signature.parameters), *(p.offset for p in signature.parameters))
    script.numbers(*call.shape.grid, *call.shape.block, *call.shape[2:])


class _Script:
    def __init__(self, file: BinaryIO, arrays: Sequence[tuple[str, Array]]) -> None:
        self._file = file
        ranges = [(address_of(array), address_of(array) + array.nbytes) for _, array in arrays]
        self._merged: list[tuple[int, int]] = []
        for start, end in sorted(ranges):
            if self._merged and start < self._merged[-1][1]:
                self._merged[-1] = self._merged[-1][0], max(end, self._merged[-1][1])
            else:
                self._merged.append((start, end))
        # In the order of the parameters, so that reports do not vary with the addresses.
        self._names: dict[tuple[int, int], str] = {}
        for name, array in arrays:
            self._names.setdefault(self._range_at(address_of(array)), name)
        self._order = list(self._names)

    def numbers(self, *numbers: int) -> None:
        self._file.writelines(number.to_bytes(_ALIGNMENT, "little") for number in numbers)

    def bytes(self, data: bytes | memoryview) -> None:
        self.numbers(len(data))
        self._file.writelines([data, b"\0" * (-len(data) % _ALIGNMENT)])

    def text(self, text: str) -> None:
        self.bytes(os.fsencode(text) + b"\0")

    def arrays(self) -> None:
        self.numbers(len(self._order))
        for (start, end), name in self._names.items():
            self.text(GIVEN_AS + name)
            self.bytes(_memory(start, end - start))

    def value(self, data: memoryview, pointers: Pointers) -> None:
        self.bytes(data)
        self.numbers(len(pointers))
        for place, array in pointers.items():
            whole = self._range_at(address_of(array))
            self.numbers(place, self._order.index(whole), address_of(array) - whole[0])

    def _range_at(self, address: int) -> tuple[int, int]:
        return self._merged[bisect.bisect(self._merged, address, key=lambda r: r[0]) - 1]


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))

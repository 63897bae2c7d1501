"""Put the runtime's tables before a GPU's code. `native/runtime/gpu/image.h` has the layout."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, Interface, Kernel
from anywarp.compiler.ir.values import Module, Variable
from anywarp.compiler.options import ImageOptions

VERSION: Final = 2

#: The variables by which code asks the runtime for what `native/runtime/gpu/mailbox.h` describes.
SERVICES_SYMBOL: Final = "anywarp.services"
HEAP_SYMBOL: Final = "anywarp.heap"
REQUESTS: Final = (SERVICES_SYMBOL, HEAP_SYMBOL)

_HEADER: Final = struct.Struct("<6IQ")
_KERNEL: Final = struct.Struct("<8IQ")
_VARIABLE: Final = struct.Struct("<4IQ")
_NO_COUNTER: Final = 2**32 - 1


def pack(
    module: Module,
    interface: Interface,
    options: ImageOptions,
    counters: Mapping[Kernel, int],
    scratch: Mapping[str, int],
    redirects: Mapping[str, Variable],
    code: bytes,
) -> bytes:
    """`module` must still hold each global under the name that the host knows."""
    kernels, variables = interface.kernels, interface.variables
    start = _HEADER.size + len(kernels) * _KERNEL.size + len(variables) * _VARIABLE.size
    rows, rest = bytearray(), bytearray()

    def place(data: bytes, alignment: int = 4) -> int:
        rest.extend(bytes(-(start + len(rest)) % alignment) + data)
        return start + len(rest) - len(data)

    def text(name: str) -> int:
        return place(name.encode() + b"\0")

    for kernel in kernels:
        rows += _KERNEL.pack(
            text(kernel.symbol),
            text(module.functions[kernel.symbol].name),
            place(b"".join(struct.pack("<II", *row) for row in kernel.parameters)),
            len(kernel.parameters),
            kernel.parameter_bytes,
            counters.get(kernel, _NO_COUNTER),
            kernel.max_threads,
            kernel.warp_size,
            scratch.get(kernel.symbol, 0),
        )
    for name in variables:
        variable = module.variables[name]
        rows += _VARIABLE.pack(
            text(name),
            text(variable.name),
            text(redirects[name].name) if name in redirects else 0,
            variable.type.space == AddressSpace.CONSTANT,
            variable.content.size,
        )
    counts, extent = (len(kernels), len(variables)), (place(code + b"\0", 16), len(code))
    header = _HEADER.pack(VERSION, options.cuda_arch, *counts, *extent, options.ptxas.optimization)
    return header + rows + rest

"""Compile kernels for a running program. `native/runtime/cpu/compiler.cpp` is the other side.

A request is a line and the image's kept source. The answer is a line and a library, or a message.
The runtime looks in the cache first, so a program whose kernels are all there starts no compiler.
"""

from __future__ import annotations

import os
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import BinaryIO

from anywarp.compiler.cpu.abi import Instrumentation
from anywarp.compiler.cpu.compilation import BlockShape
from anywarp.compiler.cpu.embedded_ir import KeptSource, unpack_source
from anywarp.compiler.cpu.target import find_target
from anywarp.compiler.image.building import build_cpu_images, messages_of
from anywarp.compiler.image.math_object import math_objects
from anywarp.compiler.image.shared_object import link_against_image, link_image
from anywarp.compiler.image.tables import empty_object, launch_tables
from anywarp.compiler.image.unit_cache import compile_unit
from anywarp.compiler.options import ImageRequest
from anywarp.compiler.passes import room_for_large_modules
from anywarp.compiler.units import DeviceFile
from anywarp.support.cache import inputs, store
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.job_slots import JobSlots
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.fingerprint import setting_in_any_folder


def answer(line: bytes, requests: BinaryIO) -> bytes:
    """The whole answer to the request that starts with `line`.

    That has the entry's name in the cache, the tool, the kernel's number or -1 for the whole image,
    the block's length and whether it has rows, and the bytes of the source.
    """
    name, *numbers = line.decode().split()
    tool, kernel, length, has_rows, size = map(int, numbers)
    packed = requests.read(size)
    try:
        library = _compile(packed, tool, kernel, BlockShape(length, bool(has_rows)))
        store.add(os.path.basename(name), store.Product(library), inputs.NONE)
    except (AnywarpError, OSError) as error:
        return _refusal(error if isinstance(error, AnywarpError) else Diagnostic(str(error)))
    except Exception:
        return _refusal(Diagnostic(f"internal fault, please report it\n{traceback.format_exc()}"))
    return b"library %d\n%s" % (len(library), library)


def _refusal(problem: object) -> bytes:
    text = os.fsencode(f"{problem}\n")
    return b"error %d\n%s" % (len(text), text)


@room_for_large_modules()
def _compile(packed: bytes, tool: int, kernel: int, shape: BlockShape) -> bytes:
    source, file = _open(packed)
    request, toolchain = _for_tool(source.request, Instrumentation(tool)), find_toolchain()
    with suppress(OSError):
        os.chdir(source.folder)
    if kernel < 0:
        (image,) = build_cpu_images(file, [replace(request, jit="always")], toolchain, JobSlots())
        return image.code
    options, target = request.options, find_target(request.options.processor)
    unit = file.unit(file.groups.index((file.interface.kernels[kernel],)))
    # The tools know a kernel by its table, so for them it has only one.
    wanted = None if options.checks or options.counters else shape
    made = compile_unit(unit, options, _setting(), wanted)
    tables = launch_tables(made, "".join(messages_of([made], request)), target)
    objects = [made.code, tables, *math_objects([made], target, toolchain)]
    return link_against_image(objects, _any_image(), toolchain)


def _for_tool(request: ImageRequest, tool: Instrumentation) -> ImageRequest:
    counters = tool == Instrumentation.COUNTERS
    options = replace(
        request.options,
        checks=tool == Instrumentation.CHECKS,
        counters=counters,
        obey_loop_hints=counters,
    )
    return replace(request, options=options, quiet=request.quiet or request.jit == "never")


@lru_cache(maxsize=8)
def _open(packed: bytes) -> tuple[KeptSource, DeviceFile]:
    source = unpack_source(packed)
    return source, DeviceFile(source.text, source.request.options.warp_size)


@cache
def _setting() -> str:
    return setting_in_any_folder(find_toolchain())


@cache
def _any_image() -> bytes:
    key = store.key("empty image", _setting())
    if not (found := store.load(key)):
        found = store.Product(link_image([empty_object(find_target(None))], find_toolchain()))
        store.add(key, found, inputs.NONE)
    return found.data

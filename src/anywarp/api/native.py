"""The runtime, as a library in this process. `runtime/embedding/` is the other side."""

from __future__ import annotations

import ctypes
import os
import struct
import sys
import threading
import weakref
from ctypes import c_char_p, c_size_t, c_void_p
from enum import IntEnum
from functools import cache
from typing import Final, NamedTuple

from anywarp.api.catalogue import Build
from anywarp.api.errors import CompileError
from anywarp.driver.options import LinkOptions
from anywarp.support.cache import inputs, store
from anywarp.support.memory_files import memory_file
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.fingerprint import setting_in_any_folder

#: The kernel, the grid, the block, the bytes of shared memory, and whether it is cooperative.
REQUEST: Final = struct.Struct("=Q3I3III")
_NEWS: Final = struct.Struct("=IIQQ")
# Each row is the result, then the parameters.
_FUNCTIONS: Final = {
    "start": (None,),
    "load": (c_void_p, c_char_p, c_size_t, c_void_p),
    "unload": (None, c_void_p),
    "forget": (None, c_void_p),
    "kernel": (c_void_p, c_void_p, c_char_p),
    "variable": (c_void_p, c_void_p, c_char_p, c_size_t),
    "launch": (c_void_p, c_char_p),
}

#: Held for each call but `unload`, and while variables are read or written.
turn = threading.RLock()


class Status(IntEnum):
    DONE = 0
    REFUSED = 1
    FAILED = 2
    INTERRUPTED = 3
    NOT_COMPILED = 4


class News(NamedTuple):
    status: Status
    report: str


class LoadedImage:
    """It is unloaded with its last reference."""

    def __init__(self, build: Build) -> None:
        self.build, self._handle = build, c_void_p()
        with turn:
            self._library = library = _library()
            code = build.code
            if news := library.anywarp_embedding_load(code, len(code), ctypes.byref(self._handle)):
                raise CompileError(self._take(news).report)
            find = library.anywarp_embedding_variable
            #: Where each variable is, by its symbol.
            self.addresses: dict[str, int] = {
                variable.symbol: address
                for variable in build.variables
                if (address := find(self._handle, variable.symbol.encode(), variable.type.size))
            }
        # At exit a daemon thread may still be running a kernel.
        weakref.finalize(self, library.anywarp_embedding_unload, self._handle).atexit = False

    def kernel(self, symbol: str) -> int:
        with turn:
            return int(self._library.anywarp_embedding_kernel(self._handle, symbol.encode()))

    def launch(self, request: bytes) -> News | None:
        """Waits for the kernel, without the GIL. The caller has the `turn`."""
        news = self._library.anywarp_embedding_launch(request)
        return self._take(news) if news else None

    def _take(self, news: int) -> News:
        status, _, printed, reported = _NEWS.unpack(ctypes.string_at(news, _NEWS.size))
        texts = ctypes.string_at(news + _NEWS.size, printed + reported)
        self._library.anywarp_embedding_forget(news)
        if printed:
            print(texts[:printed].decode(errors="replace"), end="", file=sys.stdout)
        return News(Status(status), texts[printed:].decode(errors="replace"))


def link_with_runtime(flags: list[str]) -> bytes:
    """What clang makes of `flags`, which may name only anywarp's own files, and the runtime."""
    toolchain = find_toolchain()
    key = store.key("with the runtime", setting_in_any_folder(toolchain), flags)
    if not (product := store.load(key)):
        from anywarp.driver.link.host_link import link_program

        product, _ = link_program([], LinkOptions(flags=flags), toolchain)
        store.save(key, product, inputs.NONE)
    return product.data


@cache
def _library() -> ctypes.CDLL:
    # A CUDA program's library may bring a runtime of its own, whose symbols are not ours.
    code = link_with_runtime(["-shared", "-Wl,-Bsymbolic,--undefined=anywarp_embedding_launch"])
    try:
        library = _load_from_memory(code)
    except OSError:
        import tempfile

        with tempfile.NamedTemporaryFile(prefix="anywarp-", suffix=".so", buffering=0) as file:
            file.write(code)
            library = ctypes.CDLL(file.name)
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(library, f"anywarp_embedding_{name}")
        function.restype, function.argtypes = result, parameters
    library.anywarp_embedding_start()
    os.register_at_fork(after_in_child=library.anywarp_embedding_start)
    return library


def _load_from_memory(code: bytes) -> ctypes.CDLL:
    """The descriptor stays open, so that no later library has the same path."""
    descriptor = memory_file("anywarp-runtime")
    with open(descriptor, "wb", closefd=False) as file:
        file.write(code)
    return ctypes.CDLL(f"/proc/{os.readlink('/proc/self')}/fd/{descriptor}")


def _forget_other_threads() -> None:
    global turn  # noqa: PLW0603
    turn = threading.RLock()


os.register_at_fork(after_in_child=_forget_other_threads)

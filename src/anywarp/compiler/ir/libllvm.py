"""The part of LLVM's C API that we use, from the library that clang itself runs on.

llvmlite has its own LLVM, built with assertions, whose optimiser takes twice as long. It also
offers only a few passes, where this takes any pipeline that `opt` would.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from typing import Any, Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import find_toolchain

DiagnosticHandler: Final = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

#: Each function's result and parameters, by its name less `LLVM`. A `c_void_p` is a handle, a place
#: for one, or a message that `LlvmApi.text` must free.
_SIGNATURES: Final[dict[str, tuple[Any, ...]]] = {
    "ContextCreate": (c_void_p,),
    "ContextDispose": (None, c_void_p),
    "ContextSetDiagnosticHandler": (None, c_void_p, c_void_p, c_void_p),
    "CopyStringRepOfTargetData": (c_void_p, c_void_p),
    "CreateMemoryBufferWithMemoryRange": (c_void_p, c_char_p, c_size_t, c_char_p, c_int),
    "CreatePassBuilderOptions": (c_void_p,),
    "CreateTargetDataLayout": (c_void_p, c_void_p),
    "CreateTargetMachine": (c_void_p, c_void_p, c_char_p, c_char_p, c_char_p, c_int, c_int, c_int),
    "DisposeErrorMessage": (None, c_void_p),
    "DisposeMemoryBuffer": (None, c_void_p),
    "DisposeMessage": (None, c_void_p),
    "DisposePassBuilderOptions": (None, c_void_p),
    "DisposeTargetData": (None, c_void_p),
    "GetBufferSize": (c_size_t, c_void_p),
    "GetBufferStart": (c_void_p, c_void_p),
    "GetDataLayoutStr": (c_char_p, c_void_p),
    "GetDiagInfoDescription": (c_void_p, c_void_p),
    "GetErrorMessage": (c_void_p, c_void_p),
    "GetFirstFunction": (c_void_p, c_void_p),
    "GetFirstGlobal": (c_void_p, c_void_p),
    "GetHostCPUFeatures": (c_void_p,),
    "GetHostCPUName": (c_void_p,),
    "GetLinkage": (c_int, c_void_p),
    "GetNextFunction": (c_void_p, c_void_p),
    "GetNextGlobal": (c_void_p, c_void_p),
    "GetTarget": (c_char_p, c_void_p),
    "GetTargetFromTriple": (c_int, c_char_p, c_void_p, c_void_p),
    "IsDeclaration": (c_int, c_void_p),
    "LinkModules2": (c_int, c_void_p, c_void_p),
    "ParseCommandLineOptions": (None, c_int, c_void_p, c_char_p),
    "ParseIRInContext2": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "PassBuilderOptionsSetLoopUnrolling": (None, c_void_p, c_int),
    "PrintModuleToString": (c_void_p, c_void_p),
    "RunPasses": (c_void_p, c_void_p, c_char_p, c_void_p, c_void_p),
    "SetDataLayout": (None, c_void_p, c_char_p),
    "SetLinkage": (None, c_void_p, c_int),
    "SetTarget": (None, c_void_p, c_char_p),
    "TargetMachineEmitToMemoryBuffer": (c_int, c_void_p, c_void_p, c_int, c_void_p, c_void_p),
    "VerifyModule": (c_int, c_void_p, c_int, c_void_p),
    "WriteBitcodeToMemoryBuffer": (c_void_p, c_void_p),
}
#: By the first word of a triple.
_BACK_ENDS: Final = {
    "aarch64": "AArch64",
    "amdgcn": "AMDGPU",
    "nvptx64": "NVPTX",
    "ppc64le": "PowerPC",
    "riscv64": "RISCV",
    "x86_64": "X86",
}


class LlvmError(Exception):
    """LLVM refused some IR. The text is its own."""


class LlvmApi:
    """Its attributes are the functions of `_SIGNATURES`."""

    def __init__(self, path: str) -> None:
        # These calls hold Python's lock, since threads share LLVM's options and target machines.
        self._path, self._library = path, ctypes.PyDLL(path)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = self._library[f"LLVM{name}"]
        function.restype, *function.argtypes = _SIGNATURES[name]
        setattr(self, name, function)
        return function

    def text(self, message: int | c_void_p) -> str:
        """Read a message, and free it."""
        text = ctypes.string_at(message).decode(errors="replace")
        self.DisposeMessage(message)
        return text

    def contents(self, buffer: int | c_void_p) -> bytes:
        """Read a memory buffer, and free it."""
        data = ctypes.string_at(self.GetBufferStart(buffer), self.GetBufferSize(buffer))
        self.DisposeMemoryBuffer(buffer)
        return data

    def check(self, function: Callable[..., int], *arguments: object, result: Any = None) -> None:
        """Call a function that takes a place for its complaint, and then one for any `result`."""
        message = c_void_p()
        places = [ctypes.byref(place) for place in (message, result) if place is not None]
        failed = function(*arguments, *places)
        complaint = self.text(message) if message else ""
        if failed:
            raise LlvmError(complaint)

    def raise_error(self, error: int | None) -> None:
        """Raise what an `LLVMErrorRef` holds, if anything."""
        if error:
            complaint = ctypes.string_at(message := self.GetErrorMessage(error)).decode()
            self.DisposeErrorMessage(message)
            raise LlvmError(complaint)

    def set_options(self, *options: str) -> None:
        """Those of `opt` and `llc`. They hold for the whole process."""
        words = [word.encode() for word in ("anywarp", *options)]
        self.ParseCommandLineOptions(len(words), (c_char_p * len(words))(*words), None)

    def start_back_end(self, triple: str) -> None:
        architecture = triple.partition("-")[0]
        try:
            for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
                self._library[f"LLVMInitialize{_BACK_ENDS[architecture]}{part}"]()
        except (AttributeError, KeyError):
            raise _unusable(f"{self._path} cannot generate code for {architecture}") from None


@cache
def load() -> LlvmApi:
    try:
        return LlvmApi(find_toolchain().llvm)
    except OSError as error:
        raise _unusable(f"cannot load LLVM: {error}") from None


def _unusable(message: str) -> AnywarpError:
    return AnywarpError(message, help="set ANYWARP_TOOLCHAIN=managed to have anywarp fetch its own")

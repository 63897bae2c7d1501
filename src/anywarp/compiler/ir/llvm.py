"""LLVM's optimiser, linker and code generator."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator, Sequence
from ctypes import byref, c_void_p
from dataclasses import dataclass
from functools import cache
from typing import Final

from anywarp.compiler.ir import libllvm
from anywarp.compiler.ir.libllvm import LlvmError

_OPTIONS: Final = (
    "-unroll-threshold=400",
    "-unroll-partial-threshold=200",
    "-nvvm-reflect-add=__CUDA_PREC_SQRT=1",
    *("-vectorize-loops=0", "-interleave-loops=0", "-vectorize-slp=0"),
)
#: Under its plain name this pass aborts if a second run would find more to do.
INSTCOMBINE: Final = "instcombine<no-verify-fixpoint>"
#: The kind that only turns stack slots into values.
SROA: Final = "sroa<preserve-cfg>"

# Members of the C API's enumerations
_EXTERNAL, _LINK_ONCE_ODR = 0, 3
_ASSEMBLY, _OBJECT = 0, 1
_LEVEL_2, _POSITION_INDEPENDENT, _SMALL_CODE_MODEL = 2, 2, 3
_RETURN_STATUS = 2


@dataclass(frozen=True, slots=True)
class Machine:
    triple: str
    processor: str
    features: str = ""


class _Context:
    """Owns the modules that are read into it."""

    def __init__(self) -> None:
        self._handle = _api().ContextCreate()
        weakref.finalize(self, _api().ContextDispose, self._handle).atexit = False

    def read(self, code: str | bytes) -> c_void_p:
        """A module of this text or bitcode."""
        api, module, data = _api(), c_void_p(), code.encode() if isinstance(code, str) else code
        buffer = api.CreateMemoryBufferWithMemoryRange(data, len(data), b"<string>", True)
        try:
            api.check(api.ParseIRInContext2, self._handle, buffer, byref(module))
        finally:
            api.DisposeMemoryBuffer(buffer)
        return module

    def link(self, module: c_void_p, other: c_void_p) -> None:
        """Uses up `other`. Without a handler, LLVM would end the process at an error."""
        api, messages = _api(), list[str]()
        handler = libllvm.DiagnosticHandler(
            lambda found, _: messages.append(api.text(api.GetDiagInfoDescription(found)))
        )
        api.ContextSetDiagnosticHandler(self._handle, handler, None)
        failed = api.LinkModules2(module, other)
        api.ContextSetDiagnosticHandler(self._handle, None, None)
        if failed:
            raise LlvmError("; ".join(messages))


class LlvmModule:
    """A module while LLVM holds it."""

    def __init__(self, text: str, machine: Machine) -> None:
        self._machine = _target_machine(machine)
        self._context = _Context()
        self._module = self._context.read(text)
        if text.rfind('!"Debug Info Version"') < 0:  # or reading it has run the verifier
            _api().check(_api().VerifyModule, self._module, _RETURN_STATUS)

    def __str__(self) -> str:
        return _text(self._module)

    def run(self, passes: Sequence[str], *, unroll: bool = False) -> LlvmModule:
        """Run passes, named as for `opt -passes`."""
        api, pipeline = _api(), f"module({','.join(passes)})"
        options = api.CreatePassBuilderOptions()
        api.PassBuilderOptionsSetLoopUnrolling(options, unroll)
        error = api.RunPasses(self._module, pipeline.encode(), self._machine, options)
        api.DisposePassBuilderOptions(options)
        api.raise_error(error)
        return self

    def optimize(self, *, partly: bool = False, most_copies: int = 0) -> LlvmModule:
        """Run the standard pipeline, without LLVM's own vectorizers.

        Unrolling a loop `partly` is for a GPU. It only multiplies code that is yet to be widened.
        `most_copies` of its body are then made, unless that is 0.
        """
        _api().set_options(*_unrolling(partly, most_copies))
        try:
            return self.run(["default<O2>"], unroll=True)
        finally:
            _api().set_options(*_unrolling())

    def link_library(self, bitcode: bytes) -> None:
        """Take from a library only what the module needs, and keep that to the module."""
        api, library = _api(), self._context.read(bitcode)
        api.SetTarget(library, api.GetTarget(self._module))
        api.SetDataLayout(library, api.GetDataLayoutStr(self._module))
        for item in _globals(library):
            if not api.IsDeclaration(item) and api.GetLinkage(item) == _EXTERNAL:
                api.SetLinkage(item, _LINK_ONCE_ODR)
        self._context.link(self._module, library)

    def assembly(self) -> str:
        return self._emit(_ASSEMBLY).decode()

    def object_code(self, *, reorder: bool = True) -> bytes:
        """Without `reorder`, instructions keep the order in which they stand."""
        _api().set_options(f"-enable-misched={int(reorder)}")
        return self._emit(_OBJECT)

    def _emit(self, kind: int) -> bytes:
        api, code = _api(), c_void_p()
        api.check(
            api.TargetMachineEmitToMemoryBuffer, self._machine, self._module, kind, result=code
        )
        return api.contents(code)


def to_bitcode(text: str) -> bytes:
    """Unlike the text, this is a form that later versions of LLVM promise to read."""
    context = _Context()
    return _api().contents(_api().WriteBitcodeToMemoryBuffer(context.read(text)))


def from_bitcode(bitcode: bytes) -> str:
    context = _Context()
    return _text(context.read(bitcode))


def link(texts: Sequence[str]) -> str:
    context = _Context()
    first, *others = map(context.read, texts)
    for other in others:
        context.link(first, other)
    return _text(first)


@cache
def data_layout(machine: Machine) -> str:
    api = _api()
    layout = api.CreateTargetDataLayout(_target_machine(machine))
    text = api.text(api.CopyStringRepOfTargetData(layout))
    api.DisposeTargetData(layout)
    return text


@cache
def host_machine() -> Machine:
    api = _api()
    features = sorted(api.text(api.GetHostCPUFeatures()).split(","), key=lambda name: name[1:])
    triple = f"{os.uname().machine}-unknown-linux-gnu"
    return Machine(triple, api.text(api.GetHostCPUName()), ",".join(features))


def _text(module: c_void_p) -> str:
    return _api().text(_api().PrintModuleToString(module))


def _globals(module: c_void_p) -> Iterator[int]:
    api = _api()
    lists = (api.GetFirstFunction, api.GetNextFunction), (api.GetFirstGlobal, api.GetNextGlobal)
    for first, following in lists:
        item = first(module)
        while item:
            yield item
            item = following(item)


def _unrolling(partly: bool = False, most_copies: int = 0) -> list[str]:
    return [
        f"-unroll-runtime={int(partly)}",
        f"-unroll-allow-partial={int(partly)}",
        f"-unroll-max-count={most_copies or 2**32 - 1}",
        # The default of 4 is too little to work out how often `i += 32` goes round.
        f"-scev-cheap-expansion-budget={10 if most_copies else 4}",
    ]


@cache
def _target_machine(machine: Machine) -> int:
    api, target = _api(), c_void_p()
    api.start_back_end(machine.triple)
    names = [name.encode() for name in (machine.triple, machine.processor, machine.features)]
    api.check(api.GetTargetFromTriple, names[0], byref(target))
    kind = _LEVEL_2, _POSITION_INDEPENDENT, _SMALL_CODE_MODEL
    return int(api.CreateTargetMachine(target, *names, *kind))


@cache
def _api() -> libllvm.LlvmApi:
    api = libllvm.load()
    api.start_back_end("nvptx64")  # all code is optimised for it, and one of the options is its own
    api.set_options(*_OPTIONS, *_unrolling())
    return api

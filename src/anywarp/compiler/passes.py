"""What a pass is, and how a list of them is run. `pipeline.py` has the lists."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final, Generic, TypeVar

from anywarp.compiler.ir.builder import Rule, rewrite
from anywarp.compiler.ir.interface import Interface
from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.normalize import remove_unreachable_blocks
from anywarp.compiler.ir.parser import InstructionError, parse_module
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.tokens import ParseError
from anywarp.compiler.ir.values import Function, Module
from anywarp.compiler.ir.verifier import InvalidIRError, verify
from anywarp.compiler.middle.parameters import packed_attributes
from anywarp.compiler.options import ImageOptions
from anywarp.support.diagnostics import AnywarpError, Diagnostic

#: One thread's code is optimised as for a GPU, whose cost model keeps branches structured.
GPU_MODEL: Final = Machine("nvptx64-nvidia-cuda", "sm_80")
#: Passes recurse along chains of blocks and of values, which unrolled kernels make long.
_RECURSION_LIMIT: Final = 200_000


@dataclass(eq=False)
class Compilation:
    """A unit on its way through the passes.

    Its IR is held either by us or by LLVM. Asking for the other form converts it, through text.
    """

    ir: str | Module | LlvmModule
    interface: Interface
    options: ImageOptions
    machine: Machine = GPU_MODEL
    has_ptx: bool = False
    has_shared_memory: bool = False
    is_normalized: bool = False  # until then a block may be unreachable
    refusals: list[Diagnostic] = field(default_factory=list)  # errors, if their PTX is reached
    warnings: list[Diagnostic] = field(default_factory=list)
    dumps: list[str] = field(default_factory=list)

    @property
    def module(self) -> Module:
        if not isinstance(self.ir, Module):
            self.ir = parse(self.ir)
        return self.ir

    @property
    def llvm(self) -> LlvmModule:
        if not isinstance(self.ir, LlvmModule):
            self.ir = LlvmModule(self._text(), self.machine)
        return self.ir

    def _text(self) -> str:
        if not isinstance(self.ir, Module):
            return str(self.ir)
        is_one_thread = self.machine is GPU_MODEL
        for kernel in self.interface.kernels if is_one_thread else ():
            # Parsing drops what a kernel's argument promises, so that is said again.
            self.ir.functions[kernel.symbol].arguments[0].attributes = packed_attributes(kernel)
        return print_module(self.ir, debug=is_one_thread)


State_contra = TypeVar("State_contra", bound=Compilation, contravariant=True)


@dataclass(frozen=True, slots=True)
class Pass(Generic[State_contra]):
    name: str  # for `--print-after`
    run: Callable[[State_contra], object]
    when: Callable[[State_contra], object] = lambda _: True


State = TypeVar("State", bound=Compilation)


def run_passes(passes: Iterable[Pass[State]], state: State) -> None:
    options = state.options
    for step in (step for step in passes if step.when(state)):
        step.run(state)
        if options.verify and isinstance(state.ir, Module):
            _verify(state, step.name)
        if step.name in options.print_after or "all" in options.print_after:
            text = print_module(state.ir) if isinstance(state.ir, Module) else state.ir
            names = ", ".join(kernel.name for kernel in state.interface.kernels)
            state.dumps.append(f"; *** IR after {step.name}: {names} ***\n{text}")


def on_module(change: Callable[[Module], object]) -> Callable[[Compilation], object]:
    return lambda state: change(state.module)


def on_interface(change: Callable[[Module, Interface], object]) -> Callable[[Compilation], object]:
    return lambda state: change(state.module, state.interface)


def on_functions(change: Callable[[Module, Function], object]) -> Callable[[Compilation], object]:
    return lambda state: [change(state.module, function) for function in state.module.definitions]


def on_instructions(*rules: Rule) -> Callable[[Compilation], object]:
    def change(module: Module, function: Function) -> None:
        for rule in rules:
            rewrite(module, function, rule)

    return on_functions(change)


def in_llvm(*names: str) -> Callable[[Compilation], object]:
    """LLVM's own passes, named as for `opt -passes`."""
    return lambda state: state.llvm.run(names)


def parse(ir: LlvmModule | str) -> Module:
    """What our IR lacks is an error at the user's line."""
    try:
        return parse_module(str(ir))
    except InstructionError as error:
        location = locate(error.module, error.debug)
        raise AnywarpError(f"in device code, {error}", location, "rewrite this line") from None
    except ParseError as error:
        raise AnywarpError(f"in device code, {error}") from None


@contextmanager
def room_for_large_modules() -> Iterator[None]:
    """Python's collector would scan the IR over and over while it is being built."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _verify(state: Compilation, name: str) -> None:
    try:
        for function in state.module.definitions:
            verify(function if state.is_normalized else _reachable_part(function))
    except InvalidIRError as error:
        raise InvalidIRError(f"after the pass {name}, {error}") from None


def _reachable_part(function: Function) -> Function:
    remove_unreachable_blocks(copy := function.copy())
    return copy

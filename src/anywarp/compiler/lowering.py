"""From clang's unoptimised device IR to optimised IR of one thread, which back ends share."""

from __future__ import annotations

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from anywarp.compiler.instrument.profiler.costs import mark_cost
from anywarp.compiler.instrument.profiler.preparation import (
    UNROLLED_COPIES,
    finish_for_counting,
    prepare_for_counting,
)
from anywarp.compiler.instrument.sanitizer.cold_paths import weigh_branches
from anywarp.compiler.instrument.sanitizer.hooks import instrument
from anywarp.compiler.instrument.sanitizer.marks import mark
from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.interface import Interface, read_interface
from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.operations import OPERATIONS, TRAP
from anywarp.compiler.ir.origins import Origin, origin_of
from anywarp.compiler.ir.parser import InstructionError, parse_module
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.references import expose_globals, remove_unreachable
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.tokens import ParseError
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Literal, Module, Value
from anywarp.compiler.middle.arithmetic import define_arithmetic
from anywarp.compiler.middle.builtins import copy_builtins, define_builtins, read_builtin
from anywarp.compiler.middle.flush_mode import find_flushing_kernels
from anywarp.compiler.middle.fma_fusion import forbid_fusion, fuse_multiply_add
from anywarp.compiler.middle.grid_constants import find_grid_constants
from anywarp.compiler.middle.inlining import mark_for_inlining
from anywarp.compiler.middle.long_double import demote_long_double
from anywarp.compiler.middle.parameters import (
    copy_by_value_arguments,
    pack_parameters,
    packed_attributes,
)
from anywarp.compiler.middle.scopes import narrow_scopes, reload_after_update
from anywarp.compiler.middle.subnormals import mark_flushes
from anywarp.compiler.middle.unsupported import ABSTRACT_METHODS, check_support, require_one_width
from anywarp.compiler.options import PAST_CACHE, ImageOptions
from anywarp.compiler.ptx.calls import check_refusals, has_ptx, pin_ptx
from anywarp.compiler.sparing import choose_spared, keep_small
from anywarp.support.diagnostics import AnywarpError, Diagnostic

#: We optimise as for a GPU, whose cost model keeps branches structured and indices narrow.
_GPU = Machine("nvptx64-nvidia-cuda", "sm_80")
_HINTS = ("llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.", "llvm.invariant.end")
_UNROLL_HINT = re.compile(r'!"llvm\.loop\.unroll\.(?:enable|full|count)"')
#: Passes recurse along chains of blocks and of values, which unrolled kernels make long.
_RECURSION_LIMIT = 200_000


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


def lower(text: str, options: ImageOptions) -> tuple[Module, Interface]:
    """The result holds logical warp operations, and its control flow is normalised."""
    shared = replace(options, hardware_width=options.warp_size, executor="auto", processor=None)
    may_spare = not (options.executor == "simd" or options.obey_loop_hints or options.checks)
    unit, interface, refusals = _optimize(text, shared, may_spare)
    module = parse(unit)
    for function in module.definitions:
        _tidy(module, function, options)
    if options.counters:
        finish_for_counting(module)
    remove_unreachable(module, interface.roots(module))
    check_refusals(module, refusals)
    check_support(module)
    return module, interface


@lru_cache(maxsize=1)  # the next target often shows the program the same width
def _optimize(
    text: str, options: ImageOptions, may_spare: bool
) -> tuple[LlvmModule, Interface, list[Diagnostic]]:
    module = parse(without_slots(text))
    for function in module.definitions if "x86_fp80" in text else ():
        rewrite(module, function, demote_long_double)
    interface = read_interface(module, options.warp_size)
    narrow_scopes(module)
    _isolate(module, interface)
    if may_spare:
        interface = choose_spared(module, interface)
    if not (options.checks or options.counters):  # whose hooks would run in that mode too
        interface = find_flushing_kernels(module, interface)
    define_builtins(module, options.warp_size)
    for kernel in interface.kernels:
        pack_parameters(module, kernel)
    find_grid_constants(module, interface.kernels)
    for function in module.definitions:
        _define(module, function, options)
    mark_for_inlining(module, keep_small(module, interface))

    unit = _hand_over(module, interface).run(["always_inliner", "sroa"])
    refusals = []
    if has_ptx(module):
        from anywarp.compiler.ptx.translate import translate_ptx

        # Inlining leaves many dead branches, which cost more to parse than to remove.
        tidying = [] if options.checks else ["sccp", "simplify_cfg"]
        module = parse(unit.run(["global_dead_code_eliminate", *tidying]))
        refusals = translate_ptx(module, options.warp_size)
        unit = _hand_over(module, interface).run(["always_inliner", "sroa"])
    if options.checks:
        module = parse(unit.run(["global_dead_code_eliminate", "lower_switch"]))
        require_one_width(module, interface)
        instrument(module)
        unit = LlvmModule(print_module(module), _GPU)
    if options.counters:
        module = parse(unit.run(["global_dead_code_eliminate"]))
        prepare_for_counting(module, interface)
        unit = _hand_over(module, interface)
    if options.obey_loop_hints and options.optimize:
        unit = _obey_loop_hints(unit)
    if options.optimize:
        copies = UNROLLED_COPIES if options.counters else 0
        unit.optimize(unroll=True, partly=options.counters, most_copies=copies)
    return unit.run(["lower_switch"]), interface, refusals


def _define(module: Module, function: Function, options: ImageOptions) -> None:
    """Spell out what CUDA means, before LLVM can take it for something else."""
    copy_by_value_arguments(module, function)
    origin = origin_of(function) or Origin(options.warp_size, options.fuse_multiply_add)
    pin_ptx(function, origin)
    if options.fuse_multiply_add and not origin.fuse_multiply_add:
        rewrite(module, function, forbid_fusion)
    if options.checks:
        rewrite(module, function, mark)
    if options.counters:
        rewrite(module, function, mark_cost)
    mark_flushes(module, function)
    rewrite(module, function, read_builtin)
    rewrite(module, function, define_arithmetic)
    if options.ptxas.load_cache in PAST_CACHE:
        rewrite(module, function, reload_after_update)
    if not options.obey_loop_hints:
        rewrite(module, function, _drop_loop_hint)


def _tidy(module: Module, function: Function, options: ImageOptions) -> None:
    normalize(function)
    expose_globals(module, function)
    rewrite(module, function, _drop_hint)
    rewrite(module, function, read_builtin)
    if options.fuse_multiply_add:
        rewrite(module, function, fuse_multiply_add)
    rewrite(module, function, forbid_fusion)
    remove_dead_code(function)
    copy_builtins(module, function)
    if options.checks:
        weigh_branches(function)


def _hand_over(module: Module, interface: Interface) -> LlvmModule:
    """Parsing drops what a kernel's argument promises, so that is said again."""
    for kernel in interface.kernels:
        module.functions[kernel.symbol].arguments[0].attributes = packed_attributes(kernel)
    return LlvmModule(print_module(module), _GPU)


def without_slots(text: str) -> str:
    """clang's IR with its local variables as values, and less what nothing uses."""
    return str(LlvmModule(text, _GPU).run(["global_dead_code_eliminate", "sroa"]))


def parse(unit: LlvmModule | str) -> Module:
    """What our IR lacks is an error at the user's line."""
    try:
        return parse_module(str(unit))
    except InstructionError as error:
        location = locate(error.module, error.debug)
        raise AnywarpError(f"in device code, {error}", location, "rewrite this line") from None
    except ParseError as error:
        raise AnywarpError(f"in device code, {error}") from None


def _isolate(module: Module, interface: Interface) -> None:
    """Keep what the host can reach, and let the optimiser treat the rest as its own."""
    roots = interface.roots(module)
    remove_unreachable(module, roots)
    for name in module.functions.keys() & ABSTRACT_METHODS:
        builder = Builder(module, module.functions[name], Block())
        builder.start(builder.block)
        TRAP(builder)
        builder.emit(Instruction("unreachable", VOID))
    for function in module.functions.values():
        function.linkage = "" if function.is_kernel or not function.blocks else "internal"
        if not function.blocks and (operation := OPERATIONS.get(function.name)):
            function.attributes = operation.attributes
            function.result_attributes = operation.promise
    for variable in module.variables.values():
        variable.linkage = "" if variable in roots else "internal"


def _obey_loop_hints(unit: LlvmModule) -> LlvmModule:
    """The standard pipeline would warn, past our messages, of each loop that it cannot unroll."""
    if not _UNROLL_HINT.search(str(unit)):
        return unit
    # An inner loop's bounds may become known only once the outer one is unrolled.
    unit.run(["instruction_combine", "simplify_cfg", "loop_rotate", "loop_unroll", "sroa"] * 2)
    return LlvmModule(_UNROLL_HINT.sub('!"obeyed"', str(unit)), _GPU)


def _drop_loop_hint(_: Builder, inst: Instruction) -> None:
    """`#pragma unroll` is advice about a GPU's registers, and LLVM warns when it cannot obey."""
    inst.metadata = ""


def _drop_hint(_: Builder, inst: Instruction) -> Value | None:
    """Remove what only informs the optimiser, and the empty `asm` that only restrains it."""
    inst.metadata = ""
    callee = inst.operands[0] if inst.op == "call" else None
    if isinstance(callee, Literal) and inst.type == VOID and ' "" ,' in callee.text:
        return DELETED
    if inst.callee.startswith(("llvm.expect.", "llvm.invariant.start")):
        return inst.arguments[-1] if "invariant" in inst.callee else inst.arguments[0]
    return DELETED if inst.callee.startswith(_HINTS) else None

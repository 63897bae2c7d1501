"""Connect an image to the profiler's counter.

A SIMD kernel is compiled twice. The counter chooses the blocks to count, and runs those with the
form that has hooks and whose vectors are warps. The other blocks run at full speed. Scalar code
calls one hook for each thread, and the counter puts the threads of a warp together.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Final

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.descriptor import EntryPoint
from anywarp.compiler.cpu.executor_choice import Obstacle, Plan
from anywarp.compiler.cpu.simd.profiling import load_hook
from anywarp.compiler.instrument.profiler import abi
from anywarp.compiler.instrument.profiler.sites import CounterSites
from anywarp.compiler.ir.builder import Builder, c_string, rewrite
from anywarp.compiler.ir.interface import Interface, Kernel
from anywarp.compiler.ir.operations import operation
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID, ArrayType
from anywarp.compiler.ir.values import (
    Aggregate,
    Argument,
    Block,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
)

_MOST_THREADS: Final = 1024
_CALLS: Final = Obstacle("the profiler follows calls one thread at a time")

Widen = Callable[[Function, Variant], EntryPoint]


class Profiling:
    """The steps at which a counted build differs. This class takes them for any other build."""

    def overruled_plans(self) -> dict[Kernel, Plan]:
        return {}

    def describe(self) -> None:
        """Add the table that the counter reads."""

    def simd_entries(
        self, kernel: Function, variants: Sequence[Variant], widen: Widen
    ) -> list[EntryPoint]:
        return [widen(kernel, variant) for variant in variants]

    def hook_thread(self, function: Function) -> None:
        """For a function that the threads executor will run."""


class WithHooks(Profiling):
    """Needs the module as `pipeline.lower` leaves it."""

    def __init__(self, module: Module, interface: Interface, width: int) -> None:
        self._module, self._kernels, self._width = module, interface.kernels, width
        self._sites = CounterSites(module, interface)

    def overruled_plans(self) -> dict[Kernel, Plan]:
        return {k: Plan(obstacle=_CALLS) for k in self._kernels if self._sites.makes_calls(k)}

    def describe(self) -> None:
        _describe_counters(self._module, self._sites)

    def simd_entries(
        self, kernel: Function, variants: Sequence[Variant], widen: Widen
    ) -> list[EntryPoint]:
        plain = {variant: widen(kernel, variant) for variant in variants}
        self._sites.add_hooks(kernel)
        return _add_counted_variants(self._module, kernel, plain, self._width, widen)

    def hook_thread(self, function: Function) -> None:
        self._sites.add_hooks(function)
        rewrite(self._module, function, _count_thread)


def _describe_counters(module: Module, sites: CounterSites) -> None:
    """Until the counter fills in its hooks, the image runs as if it had none."""
    rows = sites.table()
    table = module.constant(Literal(ArrayType(I8, len(rows)), f'c"{escape(rows)}"'))
    table.align = 4
    hooks = Aggregate(abi.COUNTERS.members[-1], (_idle_hook(module),) * len(abi.CounterHook))
    count = Int(I32, len(rows) // abi.SITE.size)
    fields = (count, table, c_string(module, sites.description()), hooks)
    module.variables[abi.SYMBOL] = Variable(
        abi.SYMBOL, abi.COUNTERS, Aggregate(abi.COUNTERS, fields), linkage="", set_by_host=True
    )


def _add_counted_variants(
    module: Module,
    kernel: Function,
    entries: Mapping[Variant, EntryPoint],
    width: int,
    widen: Widen,
) -> list[EntryPoint]:
    """Entries that offer each block to the counter. `kernel` has its hooks, and `entries` none."""
    hooked = kernel.copy()
    hooked.name += ".counted"
    compiled = cache(partial(widen, hooked))
    with_warps = [
        f for f in entries if f.lanes == width and (f.flat or f.row_multiple % width == 0)
    ]

    def counted_variant(variant: Variant) -> Variant:
        """The most general that will do. Only a kernel that cannot see its warp may have none."""
        fitting = (
            other
            for other in reversed(with_warps)
            if variant.row_multiple % other.row_multiple == 0
            and variant.length_multiple % other.length_multiple == 0
        )
        return next(fitting, Variant(width, flat=True))

    return [
        _offer(module, entry, compiled(counted_variant(variant)))
        for variant, entry in entries.items()
    ]


def _count_thread(builder: Builder, inst: Instruction) -> Value | None:
    """The rule for scalar code. The thread is passed to every call through a pointer."""
    if operation(inst) not in (abi.PASS, abi.ACCESS):
        return None
    site, value = inst.arguments
    number = builder.cast("ptrtoint", value, I64)
    return builder.call(load_hook(builder, abi.CounterHook.THREAD), [site, number])


def _offer(module: Module, plain: EntryPoint, counted: EntryPoint) -> EntryPoint:
    assert plain.run is not None
    assert counted.run is not None
    block = Argument(PTR)
    run = Function(f"{plain.run.name}.offered", VOID, [block])
    module.functions[run.name] = run
    builder = Builder(module, run, Block())
    builder.start(builder.block)
    taken = builder.call(load_hook(builder, abi.CounterHook.BLOCK), [block, counted.run], I32)
    with builder.when(builder.compare("eq", taken, 0)):
        builder.call(plain.run, [block])
    builder.finish()
    scratch = counted.scratch_fixed + counted.scratch_per_vector * (_MOST_THREADS // counted.lanes)
    return replace(plain, run=run, scratch_fixed=max(plain.scratch_fixed, scratch))


def _idle_hook(module: Module) -> Function:
    function = module.functions["anywarp.uncounted"] = Function("anywarp.uncounted", I32, [])
    function.blocks.append(Block(body=[Instruction("ret", VOID, [Int(I32, 0)])]))
    return function

"""What the routines of matrix operations have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I32, I64, PTR, VOID, VectorType
from anywarp.compiler.ir.values import Argument, Function, Int, Value


@dataclass(frozen=True, slots=True)
class Words:
    """A warp's words in memory, each as a part of the caller's vector of `pitch` lanes."""

    builder: VectorBuilder
    start: Value
    pitch: int

    def address(self, word: int, lane: int = 0) -> Value:
        return self.builder.offset(self.start, word * self.pitch + lane, I32)

    def moved(self, distance: Value) -> Words:
        return Words(self.builder, self.builder.offset(self.start, distance, I32), self.pitch)

    def load(self, word: int, lane: int, count: int) -> Value:
        return self.builder.load(VectorType(I32, count), self.address(word, lane), 4)

    def store(self, vector: Value, word: int, lane: int = 0) -> None:
        self.builder.store(vector, self.address(word, lane), 4)


def routine(
    caller: VectorBuilder,
    name: str,
    pointers: int,
    lanes: int,
    write: Callable[[VectorBuilder, Sequence[Value]], None],
) -> Function:
    """The function that takes the caller's active lanes and some pointers. It is written once.

    `write` gets a builder whose vectors have `lanes`, and the arguments.
    """
    module, name = caller.module, f"{name}.{caller.lanes}"
    if name not in module.functions:
        arguments = [Argument(I64), *(Argument(PTR) for _ in range(pointers))]
        module.functions[name] = Function(name, VOID, arguments)
        builder = VectorBuilder(module, module.functions[name], lanes)
        write(builder, arguments)
        builder.finish()
    return module.functions[name]


@contextmanager
def each_warp(
    builder: VectorBuilder, active: Value, width: int, pitch: int
) -> Iterator[tuple[Value, Value]]:
    """What is built inside runs for each warp of the caller's vector that has an active lane.

    Gives the warp's first lane, and the bits of its active ones.
    """
    if width == pitch:
        yield Int(I64, 0), active
        return
    with builder.count(Int(I64, 0), Int(I64, pitch), width) as first:
        present = builder.binary("and", builder.binary("lshr", active, first), (1 << width) - 1)
        with builder.when(builder.compare("ne", present, 0)):
            yield first, present


def accumulate(
    builder: VectorBuilder,
    count: int,
    initial: Sequence[Value],
    step: Callable[[Value, list[Value]], list[Value]],
) -> list[Value]:
    """A loop in which `step` makes new values from a counter and the old ones. Gives the last."""
    before = builder.block
    with builder.count(Int(I64, 0), Int(I64, count)) as number:
        phis = [builder.phi([(value, before)]) for value in initial]
        results = step(number, list(phis))
        for phi, result in zip(phis, results, strict=True):
            phi.operands.append(result)
            phi.blocks.append(builder.block)
    return results

"""Rearrange the elements of several registers, by shuffles of two registers at a time.

LLVM splits a longer shuffle into a number of steps that is quadratic in its registers. Here a
transpose of n registers takes about n log n, for any n.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from anywarp.compiler.cpu.target import Costs
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I32, VectorType
from anywarp.compiler.ir.values import Aggregate, Instruction, Int, Value, poison

#: A name for the element in each place of a register, or None where any will do.
Layout = Sequence[int | None]


@dataclass(slots=True)
class Network:
    """Registers are numbered: first the sources, and then the result of each step."""

    width: int  # in elements
    sources: int
    steps: list[tuple[int, int, Layout]] = field(default_factory=list)
    results: list[int] = field(default_factory=list)
    cycles: float = 0

    def emit(self, builder: Builder, sources: Sequence[Value]) -> list[Value]:
        """The sources may be shorter than a register."""
        registers = [resized(builder, source, self.width) for source in sources]
        for first, second, order in self.steps:
            registers.append(_shuffle(builder, registers[first], registers[second], order))
        return [registers[number] for number in self.results]


def plan_network(
    sources: Sequence[Layout], results: Sequence[Layout], width: int, costs: Costs
) -> Network:
    """The cheaper of building each result by itself, and sorting the elements in stages."""
    networks = []
    for in_stages in (False, True)[: 1 + (min(len(sources), len(results)) > 3)]:
        planner = _Planner(Network(width, len(sources)), costs)
        build = planner.in_stages if in_stages else planner.directly
        planner.network.results = build(dict(enumerate(sources)), results)
        networks.append(planner.network)
    return min(networks, key=lambda network: network.cycles)


def resized(builder: Builder, vector: Value, count: int) -> Value:
    """The first `count` elements of `vector`, padded if it has fewer."""
    assert isinstance(vector.type, VectorType)
    if vector.type.count == count:
        return vector
    order = [place if place < vector.type.count else None for place in range(count)]
    return _shuffle(builder, vector, poison(vector.type), order)


def _shuffle(builder: Builder, first: Value, second: Value, order: Layout) -> Value:
    indices = tuple(poison(I32) if place is None else Int(I32, place) for place in order)
    operands = [first, second, Aggregate(VectorType(I32, len(order)), indices)]
    type = VectorType(first.type.scalar, len(order))
    return builder.emit(Instruction("shufflevector", type, operands))


class _Planner:
    def __init__(self, network: Network, costs: Costs) -> None:
        self.network, self._costs = network, costs

    def in_stages(self, sources: dict[int, Layout], results: Sequence[Layout]) -> list[int]:
        """Pack what each half of the results needs into registers of its own, and recur."""
        if len(results) <= 2 or len(sources) <= 2:
            return self.directly(sources, results)
        built, width = [], self.network.width
        for half in (results[: len(results) // 2], results[len(results) // 2 :]):
            wanted = {name for result in half for name in result} - {None}
            used = {n: layout for n, layout in sources.items() if not wanted.isdisjoint(layout)}
            names = [*dict.fromkeys(n for layout in used.values() for n in layout if n in wanted)]
            packed = [names[first : first + width] for first in range(0, len(names), width)]
            if len(half) > 1 and 3 * len(packed) <= 2 * len(used):
                used = dict(zip(self.directly(used, packed), packed, strict=True))
            built += self.in_stages(used, half)
        return built

    def directly(self, sources: dict[int, Layout], results: Sequence[Layout]) -> list[int]:
        places = {
            name: (register, place)
            for register, layout in reversed(sources.items())
            for place, name in enumerate(layout)
        }
        return [
            self._collect({n: places[name] for n, name in enumerate(result) if name is not None})
            for result in results
        ]

    def _collect(self, wanted: dict[int, tuple[int, int]]) -> int:
        """A register that has, in each wanted place, the element from a register and a place."""
        registers = list(dict.fromkeys(register for register, _ in wanted.values()))
        moves = any(place != source for place, (_, source) in wanted.items())
        unmoved = {source: (register, source) for register, source in wanted.values()}
        if moves and len(registers) > 2 and len(unmoved) == len(set(wanted.values())):
            blended = self._collect(unmoved)  # as with any odd stride
            return self._collect(
                {place: (blended, source) for place, (_, source) in wanted.items()}
            )
        result, width = registers[0], self.network.width
        if len(registers) == 1 and not moves:
            return result
        order = {
            place: source for place, (register, source) in wanted.items() if register == result
        }
        for other in registers[1:] or registers:
            if other != result:
                order |= {p: width + source for p, (r, source) in wanted.items() if r == other}
            self.network.steps.append((result, other, [order.get(place) for place in range(width)]))
            self.network.cycles += self._step_cycles(moves, other == result)
            result = self.network.sources + len(self.network.steps) - 1
            order = {place: place for place in order}
        return result

    def _step_cycles(self, moves: bool, has_one_source: bool) -> float:
        costs = self._costs
        return costs.vector if not moves else costs.permute if has_one_source else costs.shuffle

"""Which instructions may have run before a place, with none of some others in between."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence

from anywarp.compiler.ir.cfg import blocks_in_order
from anywarp.compiler.ir.values import Function, Instruction


class Reaching:
    """A forward dataflow: each of `sources` reaches on along all paths, up to one of `stops`."""

    def __init__(
        self,
        function: Function,
        sources: Sequence[Instruction],
        stops: Callable[[Instruction], bool] | Container[Instruction],
    ) -> None:
        is_stop = stops if callable(stops) else stops.__contains__
        self._sources = sources
        self._before: dict[Instruction, int] = {}  # the sources that reach each, as bits
        bits = {source: 1 << number for number, source in enumerate(sources)}
        entries = dict.fromkeys(blocks_in_order(function), 0)
        changed = bool(sources)
        while changed:
            changed = False
            for block in entries:
                state = entries[block]
                for inst in block.body:
                    self._before[inst] = state
                    state = (0 if is_stop(inst) else state) | bits.get(inst, 0)
                for successor in block.successors:
                    changed |= bool(state & ~entries[successor])
                    entries[successor] |= state

    def at(self, inst: Instruction) -> Iterator[Instruction]:
        """The sources that reach `inst`, the last of them first."""
        state = self._before.get(inst, 0)
        while state:
            number = state.bit_length() - 1
            state ^= 1 << number
            yield self._sources[number]

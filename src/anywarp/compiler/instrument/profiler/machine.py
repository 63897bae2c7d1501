"""One function as a GPU would run it: which instructions remain, their costs and their inputs."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace, SiteKind
from anywarp.compiler.instrument.profiler.addresses import Alignments, Base
from anywarp.compiler.instrument.profiler.costs import (
    ALU,
    FREE,
    Cost,
    cost_of,
    is_costed_whole,
    is_mark,
)
from anywarp.compiler.instrument.profiler.requests import MemoryRequest, find_requests, is_access
from anywarp.compiler.instrument.profiler.spaces import Spaces
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.locations import call_chain, is_in_headers
from anywarp.compiler.ir.values import Function, Instruction, Module, Value
from anywarp.compiler.middle.footprint import pack, shared_variables
from anywarp.targets.gpus.architectures import ExecutionUnit

#: What a GPU issues for: a memory request, or any other instruction.
Step = MemoryRequest | Instruction

_UNITS: Final = {
    MemorySpace.SHARED: ExecutionUnit.SHARED,
    MemorySpace.CONSTANT: ExecutionUnit.CONSTANT,
    MemorySpace.PARAMETER: ExecutionUnit.ALU,
}


class MachineFunction:
    def __init__(self, module: Module, function: Function, restricted: frozenset[int]) -> None:
        self.function, self.spaces = function, Spaces(function, restricted)
        self._is_hidden = cache(
            lambda node: (
                is_in_headers(module, node) and is_costed_whole(call_chain(module, node)[1])
            )
        )
        #: The requests that are made at an instruction, and those that do its work.
        self.made_at: defaultdict[Instruction, list[MemoryRequest]] = defaultdict(list)
        self._serving: defaultdict[Instruction, list[MemoryRequest]] = defaultdict(list)
        self._pointers: dict[MemoryRequest, Value] = {}
        self._find_requests()
        self.inputs: dict[Step, list[Step]] = {}
        self._find_live_steps()
        self._folded = self._find_folded()

    def steps(self, inst: Instruction) -> list[Step]:
        steps: list[Step] = [*self.made_at[inst]] if is_access(inst) else [inst]
        return [step for step in steps if step in self.inputs]

    def cost(self, step: Step) -> Cost:
        if isinstance(step, MemoryRequest):
            return (_UNITS.get(step.space, ExecutionUnit.GLOBAL),)
        if step in self._folded or self._is_hidden(step.debug):
            return FREE
        return ALU if step.op == "ret" else cost_of(step)

    def _find_requests(self) -> None:
        alignments = Alignments(self.function, pack(shared_variables(self.function), {}))
        for block in self.function.blocks:
            # Addresses a constant apart cost nothing more than the first.
            firsts: dict[Base, Value] = {}
            for request in find_requests(block, self.spaces, alignments):
                if self._is_hidden(request.at.debug):
                    request.space = MemorySpace.PARAMETER
                self._pointers[request] = firsts.setdefault(request.base, request.pointer)
                self.made_at[request.at].append(request)
                for inst in request.serves:
                    self._serving[inst].append(request)
        for requests in self.made_at.values():
            requests.sort(key=lambda request: request.kind)

    def _find_live_steps(self) -> None:
        pending: list[Step] = []
        for inst in self.function.instructions():
            if is_access(inst):
                pending += [r for r in self.made_at[inst] if r.space != MemorySpace.PARAMETER]
            elif not inst.is_pure and inst.op not in ("phi", "alloca"):
                pending.append(inst)
        while pending:
            if (step := pending.pop()) not in self.inputs:
                self.inputs[step] = list(dict.fromkeys(self._inputs_of(step)))
                pending += self.inputs[step]

    def _inputs_of(self, step: Step) -> list[Step]:
        if isinstance(step, MemoryRequest):
            values = [self._pointers[step]]
            for inst in step.serves if step.kind != SiteKind.LOAD else ():
                if inst.op == "call":  # a copy, whose stores wait for its loads
                    values.append(inst)
                else:
                    values += [value for value in inst.operands if value is not inst.address]
        elif is_mark(step):
            values = step.arguments[2:]
        elif (operation := ops.operation(step)) in ops.WARP_COLLECTIVES:
            values = [step.arguments[3]]  # the lane to read from is worked out by the hardware
        else:
            is_hidden_branch = step.op == "br" and self._is_hidden(step.debug)
            values = [] if is_hidden_branch or operation is ops.WARP_SYNC else step.operands
        return [
            source
            for value in values
            if isinstance(value, Instruction)
            for source in (self._serving[value] if is_access(value) else [value])
            if not (isinstance(source, MemoryRequest) and source.kind == SiteKind.STORE)
        ]

    def _find_folded(self) -> set[Instruction]:
        """The products and shifts that cost nothing, since a GPU fuses them into an addition."""
        readers = Counter(source for sources in self.inputs.values() for source in sources)
        folded = set()
        for step, sources in self.inputs.items():
            if isinstance(step, Instruction) and step.op == "add":
                products = (
                    source
                    for source in sources
                    if isinstance(source, Instruction) and source.op in ("mul", "shl")
                )
                folded |= {next((p for p in products if readers[p] == 1), step)} - {step}
        return folded

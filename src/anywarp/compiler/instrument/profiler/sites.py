"""The places in an image that the profiler counts at, and what it is told about each.

A site is a memory request, or the end of a *segment*: a run of instructions that lanes go through
together. Sites are numbered in the order of a warp in lockstep. What only the report needs is in a
description, in JSON, which the counter passes on unread. `tools/profile/images.py` reads it.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any, Final

from anywarp.compiler.instrument.profiler import abi
from anywarp.compiler.instrument.profiler.abi import MemorySpace, SiteKind
from anywarp.compiler.instrument.profiler.costs import is_mark
from anywarp.compiler.instrument.profiler.machine import MachineFunction, Step
from anywarp.compiler.instrument.profiler.predication import predicated_arms
from anywarp.compiler.instrument.profiler.registers import estimate_registers
from anywarp.compiler.instrument.profiler.requests import MemoryRequest
from anywarp.compiler.instrument.profiler.schedule import schedule
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.cfg import dominators
from anywarp.compiler.ir.interface import Interface, Kernel
from anywarp.compiler.ir.locations import call_chain, is_in_headers
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.references import address_taken
from anywarp.compiler.ir.types import I32, I64, PTR
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module
from anywarp.compiler.middle.footprint import functions_of

_SEEN_SPACES: Final = (MemorySpace.GENERIC, MemorySpace.GLOBAL, MemorySpace.SHARED)


@dataclass(eq=False, slots=True)
class _Site:
    number: int
    kind: SiteKind
    facts: dict[str, Any]
    request: MemoryRequest | None = None
    issued: int = 0  # instructions of the warp, those of predicated arms included
    worked: int = 0  # instructions that the lanes here take part in


class CounterSites:
    """Made from the optimised module, which loses its marks. Hooks are added later, on request."""

    def __init__(self, module: Module, interface: Interface) -> None:
        self._module = module
        self._sites: list[_Site] = []
        self._before: defaultdict[Instruction, list[_Site]] = defaultdict(list)
        self._entries: dict[Function, _Site] = {}
        self._places: dict[tuple[tuple[str, int], ...], int] = {}
        self._place = cache(self._number_place)
        self._numbers: dict[Step, int] = {}
        self._counted = _functions_to_count(module)
        restricted = {kernel.symbol: kernel.restricted for kernel in interface.kernels}
        registers = {}
        for function in self._counted:
            machine = MachineFunction(module, function, restricted.get(function.name, frozenset()))
            registers[function] = estimate_registers(machine)
            self._add_function(machine)
        for function in module.definitions:
            rewrite(module, function, lambda _, inst: inst.arguments[0] if is_mark(inst) else None)
        self._reached = {
            kernel.symbol: [
                f for f in functions_of(module, module.functions[kernel.symbol]) if f in registers
            ]
            for kernel in interface.kernels
        }
        self._kernels = {
            symbol: {
                "registers": max(map(registers.__getitem__, functions)),
                "place": self._place(module.functions[symbol].debug),
            }
            for symbol, functions in self._reached.items()
        }

    def makes_calls(self, kernel: Kernel) -> bool:
        """Whether it may call a function that has sites of its own."""
        return len(self._reached[kernel.symbol]) > 1

    def add_hooks(self, function: Function) -> None:
        def rule(builder: Builder, inst: Instruction) -> None:
            for site in self._before.get(inst, ()):
                number = Int(I32, site.number)
                if request := site.request:
                    pointer = builder.cast("addrspacecast", request.pointer, PTR)
                    abi.ACCESS(builder, number, builder.offset(pointer, request.offset))
                else:
                    way = inst.operands[0] if site.kind == SiteKind.BRANCH else Int(I64, 0)
                    abi.PASS(builder, number, builder.resize(way, I64))

        if entry := self._entries.pop(function, None):
            rewrite(self._module, function, rule)
            with at_entry(self._module, function) as builder:
                abi.PASS(builder, Int(I32, entry.number), Int(I64, 0))

    def table(self) -> bytes:
        def row(site: _Site) -> bytes:
            space, size = (site.request.space, site.request.size) if site.request else (0, 0)
            return abi.SITE.pack(site.kind, space, size, site.issued, site.worked)

        return b"".join(map(row, self._sites))

    def description(self) -> str:
        sites = [{"kind": site.kind, **site.facts} for site in self._sites]
        whole = {"places": list(self._places), "kernels": self._kernels, "sites": sites}
        return json.dumps(whole, separators=(",", ":"))

    def _add(self, kind: SiteKind, request: MemoryRequest | None = None, **facts: object) -> _Site:
        self._sites.append(_Site(len(self._sites), kind, facts, request))
        return self._sites[-1]

    def _add_function(self, machine: MachineFunction) -> None:
        function = machine.function
        place = self._place(function.debug)
        self._entries[function] = self._add(SiteKind.ENTER, place=place)
        arms, ends = predicated_arms(machine), dict[Block, _Site]()
        nest, tree, starts = loop_nest(function), dominators(function), dict[Block, _Site]()
        for block in nest.blocks_in_lockstep_order():
            # Code that the optimiser has made or merged has no line, and takes its neighbours'.
            known = (self._place(inst.debug) for inst in block.body)
            place = next((found for found in known if found is not None), place)
            steps: dict[Step, tuple[int | None, _Site | None]] = {}
            for inst in block:
                own = None if inst.op == "phi" else self._place(inst.debug)
                place = place if own is None else own
                for step in machine.steps(inst):
                    steps[step] = place, self._add_request(step, place)
                if inst is block.terminator or self._calls_counted(inst):
                    if block in arms and inst is block.terminator:
                        del steps[inst]
                    before = ends.get(block) or ends.get(tree.parent[block])
                    ends[block] = self._add_segment(machine, inst, place, steps)
                    ends[block].facts["dominator"] = before and before.number
                    starts.setdefault(block, ends[block])
                    steps = {}
        for loop in nest.loops():
            starts[loop.header].facts["exits"] = [ends[block].number for block, _ in loop.exits]
        for block, short in arms.items():
            for arm in short:
                ends[block].issued += ends[arm].issued
                ends[arm].issued, ends[arm].facts["issuer"] = 0, ends[block].number
                ends[block].facts.setdefault("arms", []).append(ends[arm].number)

    def _add_request(self, step: Step, place: int | None) -> _Site | None:
        if not isinstance(step, MemoryRequest) or step.space not in _SEEN_SPACES:
            return None
        self._before[step.at].append(self._add(step.kind, step, place=place, size=step.size))
        return self._sites[-1]

    def _add_segment(
        self,
        machine: MachineFunction,
        end: Instruction,
        place: int | None,
        steps: dict[Step, tuple[int | None, _Site | None]],
    ) -> _Site:
        is_branch = end.op == "br" and bool(end.operands)
        kind = (
            SiteKind.BRANCH if is_branch else SiteKind.RETURN if end.op == "ret" else SiteKind.RUN
        )
        costs: Counter[int | None] = Counter()
        code = []
        for step in schedule(machine, list(steps)):
            (line, site), cost = steps[step], machine.cost(step)
            costs[line] += len(cost)
            inputs = [self._number(source) for source in machine.inputs[step]]
            code.append([self._number(step), cost, inputs, _role(step), site and site.number, line])
        segment = self._add(kind, place=place, code=code)
        if is_branch and end.debug and is_in_headers(self._module, end.debug):
            segment.facts["is_library"] = True
        segment.issued = segment.worked = costs.total()
        self._before[end].append(segment)
        return segment

    def _calls_counted(self, inst: Instruction) -> bool:
        if inst.op != "call":
            return False
        callee = inst.operands[0]
        return callee in self._counted or not isinstance(callee, Function)

    def _number(self, step: Step) -> int:
        return self._numbers.setdefault(step, len(self._numbers))

    def _number_place(self, debug: str) -> int | None:
        frames, _ = call_chain(self._module, debug)
        chain = tuple((at.file, at.line) for at, _ in frames)
        return self._places.setdefault(chain, len(self._places)) if chain else None


def _role(step: Step) -> str:
    if isinstance(step, MemoryRequest):
        return "local" if step.space == MemorySpace.LOCAL else ""
    if ops.operation(step) is ops.BARRIER:
        return "barrier"
    return "phi" if step.op == "phi" else ""


def _functions_to_count(module: Module) -> dict[Function, None]:
    """All but the few that our own library keeps out of line, which count as one instruction."""
    users = {f for f in module.definitions if not f.debug or not is_in_headers(module, f.debug)}
    users.update(module.kernels, address_taken(module))
    return {
        function: None
        for function in module.definitions
        if function in users or not users.isdisjoint(functions_of(module, function))
    }

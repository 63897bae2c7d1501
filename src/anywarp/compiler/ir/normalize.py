"""Canonical control flow, as the analyses need it: reducible loops, and loop-closed SSA."""

from __future__ import annotations

from collections import defaultdict

from anywarp.compiler.ir.cfg import blocks_in_order, cycles, dominators, predecessors
from anywarp.compiler.ir.loops import Edge, loop_nest
from anywarp.compiler.ir.ssa import Definitions, Use, homes, repair_dominance, uses
from anywarp.compiler.ir.types import I1, I32, VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value, poison


def normalize(function: Function) -> None:
    """Leave every block reachable, no two edges alike, and each loop reducible.

    A loop is then entered by one plain jump, and has one latch, which no inner loop holds.
    Needs a function without switches.
    """
    remove_unreachable_blocks(function)
    for block in function.blocks:
        if len(block.successors) == 2 and block.successors[0] is block.successors[1]:
            for phi in block.successors[0].phis:
                position = phi.blocks.index(block)
                del phi.blocks[position], phi.operands[position]
            block.body[-1] = Instruction("br", VOID, blocks=block.successors[:1])
    while entries := _edges_into_irreducible_cycle(function.blocks):
        _funnel(function, entries)
        function.blocks = blocks_in_order(function)
        repair_dominance(function)
    sources = predecessors(function.blocks)
    for loop in list(loop_nest(function).loops()):
        entries = [(block, loop.header) for block in sources[loop.header] if block not in loop]
        if len(entries) > 1 or len(entries[0][0].successors) > 1:
            _funnel(function, entries)
        if len(loop.latches) > 1 or any(loop.latches[0] in inner for inner in loop.inner):
            _funnel(function, [(latch, loop.header) for latch in loop.latches])
    function.blocks = blocks_in_order(function)


def close_loops(function: Function) -> None:
    """Pass every value that leaves a loop through a phi at the exit.

    Lanes leave a loop in different iterations, and those phis are where each keeps its last value.
    """
    tree, sources, home = dominators(function), predecessors(function.blocks), homes(function)
    innermost = {b: loop for loop in reversed([*loop_nest(function).loops()]) for b in loop.blocks}
    while True:
        escaping: defaultdict[Value, list[Use]] = defaultdict(list)
        for use in uses(function):
            value = use[0].operands[use[1]]
            if home[value] in innermost and use[2] not in innermost[home[value]]:
                escaping[value].append(use)
        if not escaping:
            return
        for value, readers in escaping.items():
            loop = innermost[home[value]]
            closers = {
                exit: Instruction("phi", value.type, [value] * len(sources[exit]), [*sources[exit]])
                for _, exit in loop.exits
                if tree.dominates(home[value], exit)
            }
            for exit, phi in closers.items():
                exit.phis.append(phi)
                home[phi] = exit
                readers += [
                    (phi, n, block) for n, block in enumerate(phi.blocks) if block not in loop
                ]
            home.update(Definitions(sources, dict(closers)).bind(readers).items())


def remove_unreachable_blocks(function: Function) -> None:
    function.blocks = blocks_in_order(function)
    sources = predecessors(function.blocks)
    for block in function.blocks:
        for phi in block.phis:
            phi.operands = [phi.incoming(source) for source in sources[block]]
            phi.blocks = list(sources[block])


def _edges_into_irreducible_cycle(blocks: list[Block]) -> list[Edge]:
    """All edges to the entries of some cycle that has several, or nothing."""
    sources = predecessors(blocks)
    pending = cycles(blocks, lambda block: block.successors)
    while pending:
        cycle = pending.pop()
        inside = set(cycle)
        entries = [block for block in cycle if not inside.issuperset(sources[block])]
        if len(entries) > 1:
            return [(source, entry) for entry in entries for source in sources[entry]]
        pending += cycles([b for b in cycle if b is not entries[0]], lambda b: b.successors)
    return []


def _funnel(function: Function, edges: list[Edge]) -> None:
    """Lead `edges` into one new block, which sends each on to where it was going."""
    targets = list(dict.fromkeys(target for _, target in edges))
    hub = Block()
    stubs = [Block(body=[Instruction("br", VOID, blocks=[hub])]) for _ in edges]
    for (source, target), stub in zip(edges, stubs, strict=True):
        source.successors[source.successors.index(target)] = stub
    numbers: list[Value] = [Int(I32, targets.index(target)) for _, target in edges]
    selector = Instruction("phi", I32, numbers, list(stubs))
    hub.phis = [selector] if len(targets) > 1 else []

    tests = [hub, *(Block() for _ in targets[1:])]
    for number, (test, target) in enumerate(zip(tests, targets, strict=True)):
        if test is tests[-1]:
            test.body = [Instruction("br", VOID, blocks=[target])]
        else:
            chosen = Instruction("icmp", I1, [selector, Int(I32, number)], predicate="eq")
            test.body = [chosen, Instruction("br", VOID, [chosen], [target, tests[number + 1]])]
        for phi in target.phis:
            inputs = [phi.incoming(s) if t is target else poison(phi.type) for s, t in edges]
            if len(set(inputs)) > 1:
                hub.phis.append(Instruction("phi", phi.type, inputs, list(stubs)))
                inputs = [hub.phis[-1]]
            kept = [source for source in phi.blocks if (source, target) not in edges]
            phi.operands = [*map(phi.incoming, kept), inputs[0]]
            phi.blocks = [*kept, test]
    function.blocks += [*stubs, *tests]

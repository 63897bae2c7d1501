"""Find the reads that no write can run beside, which need only a test of their bounds.

In shared memory these are reads of a variable that nothing writes between the barriers around
them. In global memory it depends on where the kernel's parameters point, so the checker decides
for each launch, from the list of what the kernel writes through.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from anywarp.compiler.analysis.alias import parameter_offset
from anywarp.compiler.instrument.sanitizer.accesses import AccessTarget, Reach, addresses, is_opaque
from anywarp.compiler.ir.values import Block, Function, Instruction, Value, Variable

#: A pointer that is the same in all threads: a variable, or the parameter at this offset.
Root = Variable | int

_EVERY_VARIABLE = -1


class RaceFreeReads:
    def __init__(
        self,
        function: Function,
        targets: Mapping[Value, AccessTarget],
        barriers: Collection[Instruction],
    ) -> None:
        """All the threads of a block come out of one of `barriers` together."""
        self._function = function
        self._variables: dict[Value | None, int] = {}
        self.reads: set[Instruction] = set()
        #: What all writes outside shared memory are offsets from, if that is known.
        self.written: list[Root] | None = None
        if not function.is_kernel or any(map(is_opaque, function.instructions())):
            return

        accesses = {
            i: targets[found[0]] for i in function.instructions() if (found := addresses(i))
        }
        writes = {inst: target for inst, target in accesses.items() if inst.op != "load"}
        roots = {self._root(t): None for t in writes.values() if t.reach is Reach.ANY}
        if None not in roots:
            self.written = [root for root in roots if root is not None]
        changed = {inst: self._shared_bits(target) for inst, target in writes.items()}
        beside = _between_barriers(function, changed, barriers)
        for inst, target in accesses.items():
            if inst in writes or inst.flags or inst.ordering:
                continue
            if target.reach is Reach.SHARED:
                is_race_free = not beside[inst] & self._shared_bits(target)
            else:
                root = self._root(target)
                is_race_free = self.written is not None and root is not None and root not in roots
            if is_race_free:
                self.reads.add(inst)

    def _root(self, target: AccessTarget) -> Root | None:
        base = target.base
        if target.reach is not Reach.ANY:
            return None
        return base if isinstance(base, Variable) else parameter_offset(base, self._function)

    def _shared_bits(self, target: AccessTarget) -> int:
        """A bit for each shared variable that an access may reach. Dynamic arrays are all one."""
        if target.reach is Reach.SHARED:
            variable = target.base if target.extent else None
            return 1 << self._variables.setdefault(variable, len(self._variables))
        is_unknown = target.reach is Reach.ANY and self._root(target) is None
        return _EVERY_VARIABLE if is_unknown else 0


def _between_barriers(
    function: Function, bits: Mapping[Instruction, int], barriers: Collection[Instruction]
) -> dict[Instruction, int]:
    """For each instruction, the `bits` of all that may run between the barriers around it."""
    ahead: defaultdict[Block, int] = defaultdict(int)
    after: dict[Instruction, int] = {}
    changed = True
    while changed:
        changed = False
        for block in reversed(function.blocks):
            found = 0
            for successor in block.successors:
                found |= ahead[successor]
            for inst in reversed(block.body):
                if inst in barriers:
                    after[inst], found = found, 0
                found |= bits.get(inst, 0)
            changed |= found != ahead[block]
            ahead[block] = found

    entry = function.blocks[0]
    entering, beside = defaultdict(int, {entry: ahead[entry]}), {}
    changed = True
    while changed:
        changed = False
        for block in function.blocks:
            found = entering[block]
            for inst in block.body:
                beside[inst] = found = after.get(inst, found)
            for successor in block.successors:
                changed |= bool(found & ~entering[successor])
                entering[successor] |= found
    return beside

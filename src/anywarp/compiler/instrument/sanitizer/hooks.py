"""Put the checker's hooks into a module.

Runs after inlining and before the optimiser, which would delete the very reads, writes and shifts
that are to be reported. Needs the logical warp operations, `marks`, and no switches.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.sanitizer.abi import CheckHook, SiteFlag
from anywarp.compiler.instrument.sanitizer.accesses import addresses, is_opaque
from anywarp.compiler.instrument.sanitizer.backward_slice import (
    COLLECTIVES,
    BackwardSlices,
    suspicions,
)
from anywarp.compiler.instrument.sanitizer.cold_paths import rarely
from anywarp.compiler.instrument.sanitizer.control_dependence import ControlDependence
from anywarp.compiler.instrument.sanitizer.marks import SHIFT_AMOUNT, WIDTH
from anywarp.compiler.instrument.sanitizer.memory import Accesses, use
from anywarp.compiler.instrument.sanitizer.race_check_elision import Root
from anywarp.compiler.instrument.sanitizer.sites import CheckSite, CheckSites
from anywarp.compiler.instrument.sanitizer.taint import CLEAN, Taint
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.locations import is_in_headers
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.types import I32, I64, PTR
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

#: In the order of `Collective` in `checks_abi.h`.
_PRIMITIVES: Final = (ops.SYNC, ops.BALLOT, ops.MATCH, ops.PERMUTE, ops.REDUCE)
_VARIABLE_ALIGNMENT: Final = 16
#: The kinds of site that `diff` may have to explain.
_TRACED: Final = ("read", "write", "update", "shift", "trap", "barrier", "collective")


def instrument(module: Module) -> None:
    sites, plain = CheckSites(module), _plain_barriers(module)
    for function in module.definitions:
        normalize(function)
        _Instrumenter(module, function, sites, plain).run()
    # Programs read arrays of words as `float4`, and count on where nvcc happens to put them.
    for variable in module.variables.values():
        is_writable = variable.type.space in (AddressSpace.GLOBAL, AddressSpace.SHARED)
        if is_writable and variable.content.size % _VARIABLE_ALIGNMENT == 0:
            variable.align = max(variable.align, _VARIABLE_ALIGNMENT)
    sites.finish()


def _plain_barriers(module: Module) -> set[Instruction]:
    """The calls of `__syncthreads()`, or none if a barrier with a count may open them."""
    instructions = (inst for function in module.definitions for inst in function.instructions())
    plain = set()
    for inst in (inst for inst in instructions if ops.operation(inst) is ops.BARRIER):
        number, count, _, waits = inst.arguments
        if (number, count, waits) == (Int(I32, 0), Int(I32, 0), Int(I32, 1)):
            plain.add(inst)
        elif not isinstance(number, Int) or number.value == 0:
            return set()
    return plain


class _Instrumenter:
    def __init__(
        self, module: Module, function: Function, sites: CheckSites, plain: set[Instruction]
    ) -> None:
        self._module, self._function, self._sites, self._plain = module, function, sites, plain
        self._builder = Builder(module, function, function.blocks[0])
        self._control = ControlDependence(function)
        self._accesses = Accesses(module, function, self._control, sites, plain)
        self._taint = Taint(function, self._control, self._is_source)
        self._suspects = self._find_suspects()
        self._unmarked: dict[Value, Value] = {}

    def run(self) -> None:
        function, builder = self._function, self._builder
        slices = BackwardSlices(function, self._control, self._suspects)
        kernel = self._sites.add("kernel", function.debug) if function.is_kernel else None
        barriers, bypasses = self._find_barriers()
        may_wait = bool(barriers) or any(
            is_opaque(inst) or ops.operation(inst) in COLLECTIVES
            for inst in function.instructions()
        )
        originals, function.blocks, ends = function.blocks, [], {}
        for block in originals:
            body, block.body = block.body, []
            builder.start(block)
            self._taint.open_phis(block)
            builder.debug = body[0].debug or builder.debug
            if block is originals[0]:  # a stack slot must stay ahead of every branch
                block.body = [inst for inst in body if inst.op == "alloca" and not inst.operands]
                body = [inst for inst in body if inst.op != "alloca" or inst.operands]
                if kernel:
                    self._enter(kernel)
            for site in bypasses.get(block, ()):
                self._call(CheckHook.BYPASS, site)
            for inst in body:
                builder.debug = inst.debug
                if inst.op == "ret" and kernel and may_wait:
                    self._call(CheckHook.LEAVE, kernel)
                count = len(self._sites)
                self._instruction(inst, barriers.get(inst))
                earlier = filter(None, (barriers.get(inst), self._suspects.get(inst)))
                for site in (*self._sites.since(count), *earlier):
                    if site.facts["kind"] in _TRACED:
                        site.fed_by = slices.feeders(inst)
            ends[block] = builder.block
        self._taint.close_phis(builder, ends)
        for phi in (phi for block in originals for phi in block.phis):
            phi.blocks = [ends[source] for source in phi.blocks]
        function.replace_uses(self._unmarked)
        if kernel:
            kernel.fed_by = list(dict.fromkeys(self._suspects.values()))

    def _enter(self, kernel: CheckSite) -> None:
        """Call the hooks of a block's start. Only lanes 0 need try: one of them runs first."""
        builder, written = self._builder, self._accesses.race_free.written
        kernel.flags = SiteFlag.NONE if written is None else SiteFlag.LISTS_WRITES
        with rarely(builder, builder.compare("eq", ops.LANE(builder), 0)):
            is_first = builder.field(self._sites.call(builder, CheckHook.ENTER, kernel), 1)
            with builder.when(builder.compare("ne", is_first, 0)):
                for root in written or ():
                    self._call(CheckHook.MAY_WRITE, kernel, self._pointer(root))

    def _pointer(self, root: Root) -> Value:
        builder = self._builder
        if isinstance(root, int):
            return builder.load(PTR, builder.offset(self._function.arguments[0], root), 1)
        return builder.cast("addrspacecast", root, PTR)

    def _instruction(self, inst: Instruction, barrier: CheckSite | None) -> None:
        builder, taint, operation = self._builder, self._taint, ops.operation(inst)
        if addresses(inst):
            self._accesses.check(builder, inst, taint)
        elif operation in COLLECTIVES:
            self._collective(inst)
        elif operation is SHIFT_AMOUNT:
            self._shift(inst)
        elif operation is WIDTH:
            self._unmarked[inst] = inst.arguments[0]
        elif barrier:
            self._call(CheckHook.ARRIVE, barrier, *inst.arguments[:2])
            builder.emit(inst)
            if inst not in self._plain:  # the checker can tell when the others open
                self._call(CheckHook.DEPART, barrier)
        elif operation is ops.ALLOCATE:
            builder.emit(inst)
            self._call(
                CheckHook.ALLOCATED, self._sites.add("malloc", inst.debug), inst, *inst.arguments
            )
        else:
            if operation is ops.RELEASE:
                self._call(
                    CheckHook.RELEASING, self._sites.add("free", inst.debug), *inst.arguments
                )
            elif operation in (ops.TRAP, ops.ASSERTION_FAILED):
                self._call(CheckHook.TRAP, self._sites.add("trap", inst.debug))
            elif inst.op == "fence":
                beyond_block = Int(I32, "singlethread" not in inst.ordering)
                self._call(CheckHook.FENCE, self._sites.add("fence", inst.debug), beyond_block)
            elif inst.op == "br" and inst.operands and self._decides(inst):
                use(builder, self._sites, taint[inst.operands[0]], inst, "branch")
            elif inst.is_pure:
                taint.carry(builder, inst)
            builder.emit(inst)

    def _decides(self, branch: Instruction) -> bool:
        """Whether to report an undefined condition here. Branches in our headers do not count."""
        return branch not in self._taint.choosers and not is_in_headers(self._module, branch.debug)

    def _collective(self, inst: Instruction) -> None:
        builder, taint, site = self._builder, self._taint, self._suspects[inst]
        logical = ops.operation(inst)
        assert logical is not None
        primitive = ops.WARP_COLLECTIVES.get(logical, ops.SYNC)
        arguments = (
            [Int(I32, 0), *inst.arguments[1:]] if primitive is ops.SYNC else inst.arguments[1:]
        )
        kind, members, *values = arguments
        site.facts["primitive"] = primitive.name.removeprefix("anywarp.")
        use(builder, self._sites, taint[members], inst, "mask")
        source = values[1] if primitive is ops.PERMUTE else Int(I32, 0)
        encoded = builder.binary("or", kind, _PRIMITIVES.index(primitive) << 16)
        self._call(
            CheckHook.MEET, site, members, encoded, source, taint[values[0]] if values else CLEAN
        )
        builder.emit(inst)
        label = builder.field(self._sites.call(builder, CheckHook.MET, site), 1)
        if self._is_source(inst):
            taint.define(inst, taint.join(builder, [label, taint[source]]))

    def _shift(self, inst: Instruction) -> None:
        builder, (amount, bits) = self._builder, inst.arguments
        assert isinstance(bits, Int)
        site, before = self._sites.add("shift", inst.debug, bits=bits.value), builder.block
        with rarely(builder, builder.compare("uge", amount, Int(I64, bits.value))):
            answer = self._sites.call(builder, CheckHook.OVERSHIFT, site, amount)
            incoming = [(builder.field(answer, 1), builder.block), (self._taint[amount], before)]
        self._taint.define(inst, builder.phi(incoming))
        self._unmarked[inst] = amount

    def _is_source(self, inst: Instruction) -> bool:
        """Whether `inst` may give an undefined value. Not a vote: programs mask those."""
        operation = ops.operation(inst)
        if operation in ops.WARP_COLLECTIVES:
            return inst.type == I32
        return operation is SHIFT_AMOUNT or self._accesses.may_be_undefined(inst)

    def _find_suspects(self) -> dict[Instruction, CheckSite]:
        """A site for each place that depends on the warp size. Unrolled copies share theirs."""
        suspects, named = {}, dict[tuple[object, ...], CheckSite]()
        for inst, kind, number in suspicions(self._module, self._function):
            key = (inst,) if kind == "collective" else (kind, number, inst.debug)
            if key not in named:
                named[key] = self._sites.add(kind, inst.debug, number=number)
            suspects[inst] = named[key]
        return suspects

    def _find_barriers(self) -> tuple[dict[Instruction, CheckSite], dict[Block, list[CheckSite]]]:
        barriers: dict[Instruction, CheckSite] = {}
        bypasses: dict[Block, list[CheckSite]] = {}
        for block in self._function.blocks:
            for inst in block.body:
                if ops.operation(inst) is ops.BARRIER:
                    barriers[inst] = site = self._sites.add("barrier", inst.debug)
                    if join := self._control.bypass(block):
                        bypasses.setdefault(join, []).append(site)
        return barriers, bypasses

    def _call(self, hook: CheckHook, site: CheckSite, *arguments: Value) -> None:
        self._sites.call(self._builder, hook, site, *arguments)

"""Replace each `asm` statement with IR, in terms of the logical warp operations.

Runs after inlining, because programs pass the carry flag and named registers from one small
function to another, and before the optimiser, which turns the registers into values.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I32, VOID, IntType, PointerType, StructType, Type, VectorType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Literal, Module, Value
from anywarp.compiler.ptx import amdgcn, syntax
from anywarp.compiler.ptx.calls import REFUSAL, pinned_origin, source_of
from anywarp.compiler.ptx.instructions import find_form
from anywarp.compiler.ptx.operands import Asm, Operands
from anywarp.compiler.ptx.registers import PtxError, Register, RegisterFile
from anywarp.compiler.ptx.routines import Routines
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import PRED
from anywarp.support.diagnostics import Diagnostic

_IGNORED_DIRECTIVES: Final = ("pragma",)


def translate_ptx(module: Module, warp_size: int) -> list[Diagnostic]:
    """Returns the errors, none of which counts until `check_refusals` finds it still there."""
    errors: list[Diagnostic] = []
    routines = Routines(module)
    for function in module.definitions:
        if any(map(source_of, function.instructions())):
            _Translator(module, function, warp_size, routines, errors).run()
    routines.define()
    return errors


_parse: Final = lru_cache(maxsize=4096)(syntax.parse)


class _Translator:
    def __init__(
        self,
        module: Module,
        function: Function,
        warp_size: int,
        routines: Routines,
        errors: list[Diagnostic],
    ) -> None:
        self._function, self._errors = function, errors
        self._blocks, function.blocks = function.blocks, [Block()]
        self._entry = Builder(module, function, function.blocks[0])
        self._builder = Builder(module, function, function.blocks[0])
        self._frame = RegisterFile(self._builder, self._entry, warp_size, routines)

    def run(self) -> None:
        builder = self._builder
        results: dict[Value, Value] = {}
        ends: dict[Block, Block] = {}
        for block in self._blocks:
            old, block.body = block.body, []
            builder.start(block)
            for inst in old:
                if source := source_of(inst):
                    builder.debug = inst.debug
                    if origin := pinned_origin(inst):
                        self._frame.warp_size = origin.warp_size
                        self._frame.may_fuse = origin.fuse_multiply_add
                        self._frame.fast_math = origin.fast_math
                    results[inst] = self._statement(inst, *source)
                elif inst.op == "alloca" and block is self._blocks[0] and not inst.operands:
                    self._entry.emit(inst)
                else:
                    builder.block.body.append(inst)
            ends[block] = builder.block
        self._entry.jump(self._blocks[0])
        for block in self._blocks:
            for phi in block.phis:
                phi.blocks = [ends[source] for source in phi.blocks]
        self._function.replace_uses(results)

    def _statement(
        self, call: Instruction, template: str, constraints: list[str], volatile: bool
    ) -> Value:
        outputs = call.type.fields if isinstance(call.type, StructType) else (call.type,)
        result: Value = Literal(call.type, "zeroinitializer")
        is_amds = amdgcn.is_amds(template)
        with self._refusing("in AMD's inline assembly" if is_amds else "in inline PTX"):
            template = amdgcn.as_ptx(template) if is_amds else template
            asm = self._bind(call, template, constraints, volatile)
            try:
                statements = _parse(asm.template, "$")
            except syntax.PtxSyntaxError as error:
                raise PtxError(str(error), help="") from None
            self._body(asm, statements)
            if call.type != VOID:
                values = [self._typed(asm.registers[n].read(), t) for n, t in enumerate(outputs)]
                is_struct = isinstance(call.type, StructType)
                result = self._builder.aggregate(call.type, values) if is_struct else values[0]
        return result

    def _bind(
        self, call: Instruction, template: str, constraints: list[str], volatile: bool
    ) -> Asm:
        """Give each operand a register as wide as its C++ type."""
        outputs = iter(call.type.fields if isinstance(call.type, StructType) else (call.type,))
        inputs = iter(call.arguments)
        registers: dict[int | str, Register] = {}
        constants: dict[int | str, int] = {}
        for position, constraint in enumerate(constraints):
            if "*" in constraint or "!" in constraint:
                raise PtxError("an operand is not a scalar in a register", help="")
            if constraint[0] == "=":
                registers[position] = self._frame.new_register(_width(next(outputs)))
                continue
            value = next(inputs)
            if constraint.isdigit():
                registers[position] = registers[int(constraint)]
            else:
                registers[position] = self._frame.new_register(_width(value.type))
                if isinstance(value, Int) and constraint in ("n", "i"):
                    constants[position] = value.signed if value.type.bits > 1 else value.value
            cast = "ptrtoint" if isinstance(value.type, PointerType) else "bitcast"
            bits = self._builder.cast(cast, value, IntType(_width(value.type)))
            registers[position].write(PtxValue(self._builder, bits))
        # An immediate may be part of a word, as in `.v%0`.
        template = re.sub(
            r"(?<=[\w:.])\$(\d+)",
            lambda found: str(constants.get(int(found[1]), found[0])),
            template,
        )
        return Asm(template, volatile, registers, constants)

    def _typed(self, bits: PtxValue, type: Type) -> Value:
        is_pointer = isinstance(type, PointerType)
        return self._builder.cast("inttoptr" if is_pointer else "bitcast", bits.value, type)

    def _body(self, asm: Asm, statements: tuple[syntax.Statement, ...]) -> None:
        builder, frame = self._builder, self._frame
        for statement, labels in zip(statements, _labels(statements), strict=True):
            text = " ".join(asm.template[slice(*statement.span)].split())
            with self._refusing(f"in the PTX `{text}`"):
                match statement:
                    case syntax.Open():
                        frame.open_scope()
                    case syntax.Close():
                        frame.close_scope()
                    case syntax.PtxDeclaration():
                        frame.declare(statement)
                    case syntax.Label():
                        builder.jump(labels[statement.name])
                        builder.start(labels[statement.name])
                    case syntax.PtxInstruction():
                        self._instruction(Operands(frame, asm, labels, statement), statement.guard)
                    case syntax.Directive() if statement.name not in _IGNORED_DIRECTIVES:
                        raise PtxError(f"the directive `.{statement.name}` is not supported")

    def _instruction(self, use: Operands, guard: syntax.Operand | None) -> None:
        form = find_form(use.opcode, use.modifiers, len(use.operands))
        with self._builder.when(use.read(guard, PRED).value) if guard else nullcontext():
            if (result := form.meaning(use)) is not None:
                use.write(0, result)

    @contextmanager
    def _refusing(self, place: str) -> Iterator[None]:
        """On an error, take back what was built inside and leave a refusal there."""
        builder, blocks = self._builder, self._function.blocks
        block, length, count = builder.block, len(builder.block.body), len(blocks)
        try:
            yield
        except PtxError as error:
            del block.body[length:], blocks[count:]
            builder.block = block
            REFUSAL(builder, Int(I32, len(self._errors)))
            message = re.sub(r"(?<!\$)\$(?=\d)", "%", f"{place}, {error}")
            self._errors.append(Diagnostic(message, help=error.help or None))


def _labels(statements: tuple[syntax.Statement, ...]) -> list[ChainMap[str, Block]]:
    """The labels in sight of each statement. A label is seen throughout its scope."""
    scope: ChainMap[str, Block] = ChainMap()
    scopes = []
    for statement in statements:
        if isinstance(statement, syntax.Open):
            scope = scope.new_child()
        elif isinstance(statement, syntax.Close):
            scope = scope.parents
        elif isinstance(statement, syntax.Label):
            if statement.name in scope.maps[0]:
                raise PtxError(f"the label `{statement.name}` is defined twice", help="")
            scope[statement.name] = Block()
        scopes.append(scope)
    return scopes


def _width(type: Type) -> int:
    if type.fields:
        raise PtxError("an operand is not a scalar in a register", help="")
    return type.count * type.element.bits if isinstance(type, VectorType) else type.bits

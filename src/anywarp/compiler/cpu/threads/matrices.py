"""Matrix operations for threads: a call of one function for each form, which every lane runs.

A product needs dozens of words from other lanes, and a permute costs a switch for every thread.
Instead the lanes post their words once, in a table on the first lane's stack.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I1, I32, I64, PTR, VOID, ArrayType, StructType, Type
from anywarp.compiler.ir.values import Argument, Block, Function, Instruction, Int, Value, zero
from anywarp.compiler.matrices.lanewise import OneLane, access, multiply
from anywarp.compiler.middle.matrix_forms import FragmentAccess, MatrixProduct
from anywarp.compiler.ptx.terms import PtxValue, join

_KIND: Final = Int(I32, ops.FRAGMENT_KIND)


def call_as_thread(
    builder: Builder, inst: Instruction, thread: Value, site: Value, services: Services
) -> Value:
    """What takes the place of the hardware primitive `inst`, in scalar code that has its thread."""
    form: MatrixProduct | FragmentAccess
    if ops.operation(inst) is ops.MULTIPLY:
        form = MatrixProduct.of(inst)
        taken, given = sum(form.words), form.words[2]
    else:
        form = FragmentAccess.of(inst)
        taken, given = (2 + form.words, 0) if form.stores else (2, form.words)
    arguments = [thread, site, *inst.arguments[1 : 2 + taken]]
    name, functions = f"{inst.callee}.{form.kind:x}.thread", builder.module.functions
    if name not in functions:
        parameters = [Argument(argument.type) for argument in arguments]
        function = Function(name, StructType((I32,) * given), parameters, [Block()])
        functions[name] = function
        _Thread(Builder(builder.module, function, function.blocks[0]), services).write(form)
    results = builder.call(functions[name], arguments)
    return builder.aggregate(inst.type, [builder.field(results, n) for n in range(given)])


class _Thread:
    """Writes a function that takes the thread, the site, the members and the operands."""

    def __init__(self, builder: Builder, services: Services) -> None:
        self._builder, self._services = builder, services
        self._thread, self._site, self._members, *self._operands = builder.function.arguments
        self._lane = PtxValue(builder, abi.THREAD.read(builder, self._thread, "lane"))
        self._words = [PtxValue(builder, word) for word in self._operands if word.type == I32]

    def write(self, form: MatrixProduct | FragmentAccess) -> None:
        results = self._multiply(form) if isinstance(form, MatrixProduct) else self._access(form)
        self._sync()  # after which the table's owner may return, and memory may change
        builder = self._builder
        words = builder.aggregate(builder.function.result, [word.value for word in results])
        builder.emit(Instruction("ret", VOID, [words]))

    def _access(self, form: FragmentAccess) -> list[PtxValue]:
        def fetch(word: int, source: PtxValue) -> PtxValue:
            return self._permute(self._words[word], source + (self._lane & -32))

        if form.strided:
            self._sync()
        return access(form, OneLane(self._lane & 31, self._words, fetch), self._operands[0])

    def _multiply(self, form: MatrixProduct) -> list[PtxValue]:
        builder, number = self._builder, self._lane & form.lanes - 1
        posted = self._words[: sum(form.words[:2])]
        row = ArrayType(I32, len(posted))
        present = self._meet("ballot", I64, [Int(I32, 1)])
        owner = present.call("cttz", PtxValue(builder, Int(I1, 0))).to(32)
        own = builder.cast("ptrtoint", builder.alloca(ArrayType(row, form.lanes)), I64)
        address = join([self._permute(half, owner) for half in PtxValue(builder, own).split(32)])
        table, zeros = (
            builder.cast("inttoptr", address.value, PTR),
            builder.module.constant(zero(row)),
        )
        own_row = builder.offset(table, number.value, row)
        for column, word in enumerate(posted):
            builder.store(word.value, builder.offset(own_row, column, I32))
        self._sync()
        present >>= self._lane & -form.lanes

        def fetch(word: int, source: PtxValue) -> PtxValue:
            is_there = builder.resize(
                builder.binary("lshr", present.value, source.to(64).value), I1
            )
            words = builder.select(is_there, builder.offset(table, source.value, row), zeros)
            return PtxValue(builder, builder.load(I32, builder.offset(words, word, I32)))

        return multiply(form, OneLane(number, self._words, fetch))

    def _permute(self, word: PtxValue, source: PtxValue) -> PtxValue:
        return self._meet("permute", I32, [word.value, source.value])

    def _meet(self, service: str, result: Type, operands: Sequence[Value]) -> PtxValue:
        arguments = [self._thread, self._site, _KIND, self._members, *operands]
        return PtxValue(
            self._builder, self._services.call(self._builder, service, arguments, result)
        )

    def _sync(self) -> None:
        self._services.call(self._builder, "sync", [self._thread, self._site, self._members])

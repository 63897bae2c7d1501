"""Parsing one instruction."""

from __future__ import annotations

from collections import defaultdict

from anywarp.compiler.ir.opcodes import ATOMICS, BINARY, CASTS, COMPARISONS, ORDERINGS
from anywarp.compiler.ir.operand_parser import OperandParser
from anywarp.compiler.ir.tokens import ParseError, Tokens
from anywarp.compiler.ir.types import I1, PTR, VOID, StructType, VectorType, like
from anywarp.compiler.ir.values import Block, Instruction, Literal, Value

_OPERAND_LISTS = {"fneg", "freeze", "select", "store", "extractvalue", "insertvalue"}
_OPERAND_LISTS |= {"extractelement", "insertelement", "shufflevector", *ATOMICS}


class InstructionParser:
    def __init__(self, operands: OperandParser) -> None:
        self._operands = operands
        self.blocks: defaultdict[str, Block] = defaultdict(Block)

    def instruction(self, tokens: Tokens) -> Instruction:
        parse = self._operands
        op = tokens.take()
        if op in ("tail", "musttail", "notail"):
            op = tokens.take()
        inst = Instruction(op, VOID, flags=parse.flags(tokens))
        if op in COMPARISONS or op == "atomicrmw":
            inst.predicate = tokens.take()

        if op in BINARY or op in COMPARISONS:
            left = parse.typed(tokens)
            tokens.expect(",")
            inst.operands = [left, parse.value(tokens, left.type)]
            inst.type = left.type if op in BINARY else like(left.type, I1)
        elif op in CASTS:
            inst.operands = [parse.typed(tokens)]
            tokens.expect("to")
            inst.type = parse.type(tokens)
        elif op in ("load", "alloca", "getelementptr"):
            self._memory(tokens, inst)
        elif op == "call":
            self._call(tokens, inst)
        elif op in _OPERAND_LISTS:
            inst.operands = [parse.typed(tokens), *self._further_operands(tokens)]
            self._indices_and_type(tokens, inst)
        elif op in ("phi", "br", "switch", "ret"):
            self._control(tokens, inst)
        elif op not in ("fence", "unreachable"):
            raise ParseError(f"the instruction '{op}' is not supported")
        self._trailer(tokens, inst)
        return inst

    def _further_operands(self, tokens: Tokens) -> list[Value]:
        operands = []
        while tokens.peek() == "," and self._operands.starts_type(tokens.peek(1)):
            tokens.take()
            operands.append(self._operands.typed(tokens))
        return operands

    def _memory(self, tokens: Tokens, inst: Instruction) -> None:
        subject = self._operands.type(tokens)
        inst.operands = self._further_operands(tokens)
        if inst.op != "alloca" and not inst.operands:
            raise ParseError(f"'{inst.op}' has no address")
        if inst.op == "load":
            inst.type = subject
        else:
            inst.subject = subject
            inst.type = inst.operands[0].type.scalar if inst.op == "getelementptr" else PTR
            for operand in inst.operands:
                if isinstance(operand.type, VectorType):
                    inst.type = like(operand.type, inst.type.scalar)

    def _indices_and_type(self, tokens: Tokens, inst: Instruction) -> None:
        while tokens.peek() == "," and tokens.peek(1).isdecimal():
            tokens.take()
            inst.indices += (tokens.number(),)
        first, last = inst.operands[0].type, inst.operands[-1].type
        if inst.op == "extractvalue":
            inst.type = first
            for index in inst.indices:
                if index >= len(inst.type.fields):
                    raise ParseError(f"{inst.type} has no field {index}")
                inst.type = inst.type.fields[index]
        elif inst.op in ("select", "atomicrmw"):
            inst.type = last
        elif inst.op == "cmpxchg":
            inst.type = StructType((last, I1))
        elif inst.op == "extractelement":
            inst.type = first.scalar
        elif inst.op == "shufflevector" and isinstance(last, VectorType):
            inst.type = VectorType(first.scalar, last.count)
        elif inst.op != "store":
            inst.type = first

    def _call(self, tokens: Tokens, inst: Instruction) -> None:
        parse = self._operands
        while not parse.starts_type(tokens.peek()):
            tokens.word()
        inst.type = parse.type(tokens)
        if tokens.peek() == "(":
            raise ParseError("a call of a variadic function is not supported")
        if tokens.peek() == "asm":
            words = []
            while tokens.peek() != "(":
                words.append(tokens.take())
            callee: Value = Literal(PTR, " ".join(words))
        else:
            callee = parse.value(tokens, PTR)
        tokens.expect("(")
        alignments = []

        def argument(tokens: Tokens) -> Value:
            parameter = parse.parameter(tokens)
            alignments.append(parameter.align)
            return parse.value(tokens, parameter.type)

        inst.operands = [callee, *parse.sequence(tokens, argument, ")")]
        if inst.callee.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")):
            inst.align = min(alignments[: 1 if "memset" in inst.callee else 2])

    def _control(self, tokens: Tokens, inst: Instruction) -> None:
        parse = self._operands
        if inst.op == "phi":
            inst.type = parse.type(tokens)
            while tokens.accept("["):
                inst.operands.append(parse.value(tokens, inst.type))
                tokens.expect(",")
                inst.blocks.append(self.blocks[tokens.take()])
                tokens.expect("]")
                tokens.accept(",")
            return
        while (token := tokens.peek()) and token[0] != "!":
            if tokens.accept("label"):
                inst.blocks.append(self.blocks[tokens.take()])
            elif token in (",", "void") or (inst.op == "switch" and token in ("[", "]")):
                tokens.take()
            else:
                inst.operands.append(parse.typed(tokens))

    def _trailer(self, tokens: Tokens, inst: Instruction) -> None:
        """Keep what has a meaning for us. Hints and promises to the optimiser are dropped."""
        while tokens.peek():
            token = tokens.take()
            if token == "!dbg":
                inst.debug = tokens.take()
            elif token == "align":
                inst.align = tokens.number()
            elif token == "!llvm.loop":
                inst.metadata = f"!llvm.loop {tokens.take()}"
            elif token in ('"singlethread"', '"device"'):  # any other is taken for the system
                inst.ordering = f"syncscope({token})"
            elif token in ORDERINGS:
                inst.ordering = f"{inst.ordering} {token}".lstrip()

"""Inline PTX, as the same terms and events that CUDA's functions give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from anywarp.compiler.ptx import syntax as ptx
from anywarp.tools.check.flow import library, terms
from anywarp.tools.check.flow.events import Collective, Narrowing, Operand, OperatorEvent
from anywarp.tools.check.flow.recorder import Recorder
from anywarp.tools.check.flow.terms import Term
from anywarp.tools.check.syntax.model import INT, Assembly, ExprType, Number
from anywarp.tools.check.syntax.source import SourceSpan

_SHUFFLES: Final = {
    "idx": OperatorEvent.INDEX,
    "up": OperatorEvent.UP,
    "down": OperatorEvent.DOWN,
    "bfly": OperatorEvent.XOR,
}
_ARITHMETIC: Final = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "min": "min", "max": "max",
    "and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>",
}  # fmt: skip
_LITERAL: Final = ExprType("integer", 64, signed=True)


def run(recorder: Recorder, statement: Assembly, inputs: Sequence[Term]) -> list[Term]:
    """The values of the statement's outputs. Raises PtxSyntaxError."""
    machine = _Machine(recorder, statement, inputs)
    for parsed in ptx.parse(statement.template, "$"):
        if isinstance(parsed, ptx.PtxInstruction):
            machine.execute(parsed)
        elif isinstance(parsed, ptx.PtxDeclaration) and parsed.modifiers[-1:] != ():
            narrow = parsed.modifiers[-1] in {"b32", "u32", "s32"}
            machine.narrow.update(d.name for d in parsed.declarators if narrow)
    return [machine.registers[number] for number in range(statement.outputs)]


class _Machine:
    def __init__(self, recorder: Recorder, statement: Assembly, inputs: Sequence[Term]) -> None:
        self.recorder = recorder
        self.statement = statement
        self.registers: dict[int | str, Term] = dict(enumerate(inputs))
        self.narrow: set[str] = set()

    def execute(self, instruction: ptx.PtxInstruction) -> None:
        opcode, modifiers = instruction.opcode, instruction.modifiers
        span = self._span(instruction.span)
        if opcode in {"bar", "barrier"}:
            if "warp" in modifiers and instruction.operands:
                mask = self._operand(instruction.operands[0])
                self._collective(instruction, OperatorEvent.SYNC, mask)
            else:
                self.recorder.barriers += 1
            return
        if not instruction.operands:
            return
        destination, *rest = instruction.operands
        sources = [self._operand(operand) for operand in rest]
        values = [source.term for source in sources]
        members = sources.pop() if "sync" in modifiers and sources else None
        shuffle = next((_SHUFFLES[mode] for mode in modifiers if mode in _SHUFFLES), None)
        if opcode == "shfl" and shuffle and len(sources) == 3:
            result = self._collective(instruction, shuffle, members, *sources)
        elif opcode in {"vote", "match", "redux"} and sources:
            gives_mask = opcode == "match" or "ballot" in modifiers
            operation = OperatorEvent.BALLOT if gives_mask else OperatorEvent.VOTE
            result = self._collective(instruction, operation, members, sources[0])
        elif opcode == "activemask":
            result = self._collective(instruction, OperatorEvent.LANES, None)
        elif opcode in {"mov", "cvt"} and len(values) == 1:
            result = values[0]
        elif opcode in _ARITHMETIC and len(values) == 2:
            result = self.recorder.binary(_ARITHMETIC[opcode], values[0], values[1], span)
        else:
            result = terms.unknown(values)
        self._write(destination, result, span)

    def _collective(
        self,
        instruction: ptx.PtxInstruction,
        operation: OperatorEvent,
        members: Operand | None,
        *sources: Operand,
    ) -> Term:
        value, lane, control = [*sources, None, None, None][:3]
        width = None
        if control and control.term.constant:
            # Bits 8 to 13 mask the bits of a lane's number that stay fixed.
            segments = (
                w - (c >> 8) % w for w, c in zip(terms.WIDTHS, control.term.constant, strict=True)
            )
            narrow, wide = segments
            if wide <= 32:
                width = Operand(Term("number", constant=(narrow, wide)), control.span)
        span, name = self._span(instruction.span), instruction.mnemonic
        operands = members, value, lane, width, control
        event = Collective(span, self.recorder.context, name, operation, *operands, ptx=True)
        return library.collective(self.recorder, event)

    def _write(self, destination: ptx.Operand, value: Term, span: SourceSpan) -> None:
        match destination:
            case ptx.Pair(first=first):
                self._write(first, value, span)
            case ptx.PtxVector(elements=elements):
                for element in elements:
                    self._write(element, terms.unknown([value]), span)
            case ptx.Placeholder(key=key):
                self.registers[key] = value
            case ptx.PtxName(text=name):
                if name in self.narrow and isinstance(value.mask, Collective):
                    event = Narrowing(span, self.recorder.context, value, ptx=True)
                    value = replace(value, mask=self.recorder.record(event))
                self.registers[name] = value

    def _operand(self, operand: ptx.Operand) -> Operand:
        span = self._span(operand.span)
        match operand:
            case ptx.Placeholder(key=int(key)) if key < len(self.statement.operands):
                return Operand(self.registers[key], self.statement.operands[key].span)
            case ptx.Integer(value=value):
                written = Number(span, _LITERAL, value, span)
                return Operand(terms.number(value, written, _LITERAL), span)
            case ptx.PtxName(text=name, selector=selector):
                return Operand(self._register(name, selector, span), span)
            case ptx.Compound(operator=operator, operands=parts):
                values = tuple(self._operand(part).term for part in parts)
                unary_minus = operator == "-" and len(values) == 1
                return Operand(terms.apply("negate" if unary_minus else operator, values), span)
        return Operand(terms.UNKNOWN, span)

    def _register(self, name: str, selector: str, span: SourceSpan) -> Term:
        recorder = self.recorder
        if name == "WARP_SZ":
            return terms.WIDTH
        if name in {"%laneid", "%warpid"}:
            operator = "%" if name == "%laneid" else "/"
            return recorder.binary(operator, recorder.linear_thread(), terms.WIDTH, span)
        if name in {"%tid", "%ntid"}:
            return recorder.builtin("threadIdx" if name == "%tid" else "blockDim", selector)
        if name.startswith("%lanemask_"):
            event = Collective(span, recorder.context, name, OperatorEvent.LANES, ptx=True)
            return library.collective(recorder, event)
        return self.registers.get(name) or terms.unknown((), INT)

    def _span(self, within: ptx.Span) -> SourceSpan:
        """Where that part of the template is written, or failing that the whole statement."""
        template, whole = self.statement.template, self.statement.span
        part = template[within.start : within.end].encode()
        earlier = template[: within.start].encode().count(part)
        pieces = whole.file.data[whole.start : whole.end].split(part) if part else []
        if len(pieces) - 1 < template.encode().count(part):
            return whole
        start = whole.start + len(part.join(pieces[: earlier + 1]))
        return SourceSpan(whole.file, start, start + len(part))

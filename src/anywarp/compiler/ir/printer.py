"""Printing IR for LLVM to read. Locals and blocks are numbered afresh."""

from __future__ import annotations

from collections.abc import Iterable

from anywarp.compiler.ir.opcodes import BINARY, CASTS, COMPARISONS
from anywarp.compiler.ir.tokens import quote
from anywarp.compiler.ir.types import VOID, ArrayType, PointerType, StructType, VectorType
from anywarp.compiler.ir.values import (
    Aggregate,
    Argument,
    Block,
    Expression,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
)


def print_module(module: Module, *, debug: bool = True) -> str:
    """With `debug` off, source locations and loop hints are left out."""
    lines = [f'target datalayout = "{module.layout}"', f'target triple = "{module.triple}"']
    lines += [f"{struct.name} = type {struct.body}" for struct in module.structs]
    printer = _Printer(debug)
    lines += map(printer.variable, module.variables.values())
    groups: dict[str, str] = {}
    kernel = "amdgpu_kernel" if module.triple.startswith("amdgcn") else "ptx_kernel"
    for function in module.functions.values():
        attributes = " ".join(sorted(function.attributes))
        group = groups.setdefault(attributes, f" #{len(groups)}") if attributes else ""
        lines += printer.function(function, group, kernel)
    lines += [f"attributes{group} = {{ {words} }}" for words, group in groups.items()]
    if debug:
        lines += [f"{name} = {node}" for name, node in module.metadata.items()]
    return "\n".join(lines) + "\n"


class _Names(dict[Value | Block, str]):
    """The text of each operand. Locals are put in, and a constant is spelled at its first use."""

    def typed(self, values: Iterable[Value]) -> str:
        return ", ".join([f"{value.type.text} {self[value]}" for value in values])

    def __missing__(self, value: Value | Block) -> str:
        text = self[value] = self._spell(value)
        return text

    def _spell(self, value: Value | Block) -> str:
        match value:
            case Int(type=VectorType(element=element)):
                return f"splat ({self.typed([Int(element, value.value)])})"
            case Int():
                return str(value.signed) if value.type.bits > 1 else ("false", "true")[value.value]
            case Literal():
                return value.text
            case Function() | Variable():
                return "@" + quote(value.name)
            case Expression():
                subject = f"{value.subject}, " if value.subject else ""
                result = f" to {value.type}" if value.op in CASTS else ""
                return f"{value.op} ({subject}{self.typed(value.operands)}{result})"
            case Aggregate():
                text = self.typed(value.operands)
                if isinstance(value.type, StructType):
                    return f"<{{ {text} }}>" if value.type.packed else f"{{ {text} }}"
                return f"[{text}]" if isinstance(value.type, ArrayType) else f"<{text}>"
            case Value():
                raise ValueError(f"an operand of type {value.type} is not defined in this function")
        raise ValueError("a branch or a phi names a block that is not in this function")


class _Printer:
    def __init__(self, debug: bool) -> None:
        self._debug = debug
        self._names = _Names()

    def variable(self, variable: Variable) -> str:
        words = [f"@{quote(variable.name)} ="]
        words.append("external" if variable.initializer is None else variable.linkage)
        words.append(f"addrspace({variable.type.space})" if variable.type.space else "")
        words.append("externally_initialized" if variable.set_by_host else "")
        words += ["constant" if variable.constant else "global", str(variable.content)]
        words.append("" if variable.initializer is None else self._names[variable.initializer])
        align = f", align {variable.align}" if variable.align else ""
        return " ".join(filter(None, words)) + align

    def function(self, function: Function, group: str, kernel: str) -> list[str]:
        values = [*function.arguments, *(i for i in function.instructions() if i.type is not VOID)]
        locals_: dict[Value | Block, str] = {value: f"%v{n}" for n, value in enumerate(values)}
        locals_ |= {block: f"%b{n}" for n, block in enumerate(function.blocks)}
        self._names.update(locals_)
        words = ["define", function.linkage] if function.blocks else ["declare"]
        words += [kernel if function.is_kernel else "", function.result_attributes]
        arguments = ", ".join(map(self._parameter, function.arguments))
        words += [function.result.text, f"@{quote(function.name)}({arguments}){group}"]
        lines = [" ".join(filter(None, words))]
        if function.blocks:
            lines[0] += f" !dbg {function.debug} {{" if function.debug and self._debug else " {"
            for block in function.blocks:
                lines.append(locals_[block][1:] + ":")
                lines += map(self._statement, block)
            lines.append("}")
        for local in locals_:
            del self._names[local]
        return lines

    def _parameter(self, argument: Argument) -> str:
        words = [str(argument.type), argument.attributes]
        if argument.by_value:
            words += [
                f"byval({argument.by_value})",
                (argument.align and f"align {argument.align}") or "",
            ]
        return " ".join(filter(None, [*words, self._names[argument]]))

    def _statement(self, inst: Instruction) -> str:
        op = inst.op
        text = f"  {op}" if inst.type is VOID else f"  {self._names[inst]} = {op}"
        if inst.flags:
            text += " " + " ".join(inst.flags)
        if inst.predicate:
            text += f" {inst.predicate}"
        if operands := self._operands(inst):
            text += f" {operands}"
        if inst.ordering:
            text += f" {inst.ordering}"
        if inst.align and op != "call":
            text += f", align {inst.align}"
        if op == "alloca" and isinstance(inst.type, PointerType) and inst.type.space:
            text += f", addrspace({inst.type.space})"
        if inst.metadata and (self._debug or not inst.metadata[-1].isdecimal()):
            text += f", {inst.metadata}"
        return f"{text}, !dbg {inst.debug}" if self._debug and inst.debug else text

    def _operands(self, inst: Instruction) -> str:
        op, operands, names = inst.op, inst.operands, self._names
        if op in BINARY or op in COMPARISONS:
            return f"{operands[0].type.text} {names[operands[0]]}, {names[operands[1]]}"
        if op in CASTS:
            return f"{operands[0].type.text} {names[operands[0]]} to {inst.type.text}"
        if op == "call":
            arguments = ", ".join([self._argument(value, inst.align) for value in inst.arguments])
            hint = "" if inst.callee else " convergent"
            return f"{inst.type.text} {names[operands[0]]}({arguments}){hint}"
        if op == "phi":
            edges = zip(operands, inst.blocks, strict=True)
            pairs = [f"[ {names[value]}, {names[block]} ]" for value, block in edges]
            return f"{inst.type.text} {', '.join(pairs)}"
        if inst.blocks:
            labels = [f"label {names[block]}" for block in inst.blocks]
            typed = [names.typed([value]) for value in operands]
            if op != "switch":
                return ", ".join(typed + labels)
            default, *cases = map(", ".join, zip(typed, labels, strict=True))
            return f"{default} [ {' '.join(cases)} ]"
        text = names.typed(operands)
        if subject := inst.type if op == "load" else inst.subject:
            return f"{subject.text}, {text}" if text else subject.text
        if inst.indices:
            return ", ".join(filter(None, [text, *map(str, inst.indices)]))
        return "void" if op == "ret" and not text else text

    def _argument(self, value: Value, align: int) -> str:
        promise = f" align {align}" if align and isinstance(value.type, PointerType) else ""
        return f"{value.type.text}{promise} {self._names[value]}"

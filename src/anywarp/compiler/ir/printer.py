"""Printing IR for LLVM to read. Locals and blocks are numbered afresh."""

from __future__ import annotations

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
    lines += [_Printer(debug).variable(variable) for variable in module.variables.values()]
    groups: dict[str, str] = {}
    kernel = "amdgpu_kernel" if module.triple.startswith("amdgcn") else "ptx_kernel"
    for function in module.functions.values():
        attributes = " ".join(sorted(function.attributes))
        group = groups.setdefault(attributes, f" #{len(groups)}") if attributes else ""
        lines += _Printer(debug).function(function, group, kernel)
    lines += [f"attributes{group} = {{ {words} }}" for words, group in groups.items()]
    if debug:
        lines += [f"{name} = {node}" for name, node in module.metadata.items()]
    return "\n".join(lines) + "\n"


class _Printer:
    def __init__(self, debug: bool) -> None:
        self._debug = debug
        self._names: dict[int, str] = {}

    def variable(self, variable: Variable) -> str:
        words = [f"@{quote(variable.name)} ="]
        words.append("external" if variable.initializer is None else variable.linkage)
        words.append(f"addrspace({variable.type.space})" if variable.type.space else "")
        words.append("externally_initialized" if variable.set_by_host else "")
        words += ["constant" if variable.constant else "global", str(variable.content)]
        words.append("" if variable.initializer is None else self._value(variable.initializer))
        align = f", align {variable.align}" if variable.align else ""
        return " ".join(filter(None, words)) + align

    def function(self, function: Function, group: str, kernel: str) -> list[str]:
        locals_ = [*function.arguments, *(i for i in function.instructions() if i.type != VOID)]
        self._names = {id(local): f"%v{n}" for n, local in enumerate(locals_)}
        self._names.update((id(block), f"%b{n}") for n, block in enumerate(function.blocks))
        words = ["define", function.linkage] if function.blocks else ["declare"]
        words += [kernel if function.is_kernel else "", function.result_attributes]
        arguments = ", ".join(map(self._parameter, function.arguments))
        words += [str(function.result), f"@{quote(function.name)}({arguments}){group}"]
        header = " ".join(filter(None, words))
        if not function.blocks:
            return [header]
        lines = [
            header + (f" !dbg {function.debug} {{" if function.debug and self._debug else " {")
        ]
        for block in function.blocks:
            lines.append(self._names[id(block)][1:] + ":")
            lines += map(self._statement, block)
        return [*lines, "}"]

    def _parameter(self, argument: Argument) -> str:
        words = [str(argument.type), argument.attributes]
        if argument.by_value:
            words += [
                f"byval({argument.by_value})",
                (argument.align and f"align {argument.align}") or "",
            ]
        return " ".join(filter(None, [*words, self._names[id(argument)]]))

    def _statement(self, inst: Instruction) -> str:
        name = self._names.get(id(inst))
        words = [inst.op, *inst.flags, inst.predicate, self._operands(inst), inst.ordering]
        text = (f"  {name} = " if name else "  ") + " ".join(filter(None, words))
        if inst.align and inst.op != "call":
            text += f", align {inst.align}"
        if inst.op == "alloca" and isinstance(inst.type, PointerType) and inst.type.space:
            text += f", addrspace({inst.type.space})"
        if inst.metadata and (self._debug or not inst.metadata[-1].isdecimal()):
            text += f", {inst.metadata}"
        return f"{text}, !dbg {inst.debug}" if inst.debug and self._debug else text

    def _operands(self, inst: Instruction) -> str:
        op, operands = inst.op, inst.operands
        if op in BINARY or op in COMPARISONS:
            return f"{self._typed(operands[0])}, {self._value(operands[1])}"
        if op in CASTS:
            return f"{self._typed(operands[0])} to {inst.type}"
        if op == "call":
            arguments = ", ".join(self._argument(value, inst.align) for value in inst.arguments)
            hint = "" if inst.callee else " convergent"
            return f"{inst.type} {self._value(operands[0])}({arguments}){hint}"
        if op == "phi":
            edges = zip(operands, inst.blocks, strict=True)
            pairs = (f"[ {self._value(value)}, {self._names[id(b)]} ]" for value, b in edges)
            return f"{inst.type} {', '.join(pairs)}"
        if op == "switch":
            cases = zip(operands[1:], inst.blocks[1:], strict=True)
            table = " ".join(f"{self._typed(value)}, {self._label(b)}" for value, b in cases)
            return f"{self._typed(operands[0])}, {self._label(inst.blocks[0])} [ {table} ]"
        if op == "ret" and not operands:
            return "void"
        subject = inst.type if op == "load" else inst.subject
        parts = [str(subject)] if subject else []
        parts += [*map(self._typed, operands), *map(self._label, inst.blocks)]
        return ", ".join([*parts, *map(str, inst.indices)])

    def _argument(self, value: Value, align: int) -> str:
        promise = f" align {align}" if align and isinstance(value.type, PointerType) else ""
        return f"{value.type}{promise} {self._value(value)}"

    def _label(self, block: Block) -> str:
        return f"label {self._names[id(block)]}"

    def _typed(self, value: Value) -> str:
        return f"{value.type} {self._value(value)}"

    def _value(self, value: Value) -> str:
        if name := self._names.get(id(value)):
            return name
        match value:
            case Int(type=VectorType(element=element)):
                return f"splat ({self._typed(Int(element, value.value))})"
            case Int():
                return str(value.signed) if value.type.bits > 1 else ("false", "true")[value.value]
            case Literal():
                return value.text
            case Function() | Variable():
                return "@" + quote(value.name)
            case Expression():
                parts = [str(value.subject)] if value.subject else []
                text = ", ".join([*parts, *map(self._typed, value.operands)])
                return f"{value.op} ({text}{f' to {value.type}' if value.op in CASTS else ''})"
            case Aggregate():
                text = ", ".join(map(self._typed, value.operands))
                if isinstance(value.type, StructType):
                    return f"<{{ {text} }}>" if value.type.packed else f"{{ {text} }}"
                return f"[{text}]" if isinstance(value.type, ArrayType) else f"<{text}>"
        raise ValueError(f"an operand of type {value.type} is not defined in this function")

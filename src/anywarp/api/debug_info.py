"""Read kernels' parameters and variables' types from the debug information of clang's IR."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from anywarp.api.catalogue import DeviceVariable, Field, Signature, SourceType
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.tokens import unescape
from anywarp.compiler.options import KernelReport
from anywarp.support.diagnostics import AnywarpError

_Node = dict[str, str]

_NODE: Final = re.compile(r"(?:distinct )?!(\w*)(.*)")
_FIELD: Final = re.compile(r'(\w+): ("[^"]*"|!\{[^}]*\}|[^,)]+)')
_BEYOND_LINE_TABLES: Final = re.compile(
    r", (?:enums|retainedTypes|globals|imports|retainedNodes|templateParams): !\d+"
)
#: Where the variables are that Python can read and write.
SETTABLE_SPACES: Final = (AddressSpace.GLOBAL, AddressSpace.CONSTANT)
_VOID: Final = SourceType("void", "void")
_TRANSPARENT: Final = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_POINTERS: Final = ("pointer_type", "reference_type", "rvalue_reference_type")
_ENCODINGS: Final = {
    "signed": "int",
    "signed_char": "int",
    "unsigned": "uint",
    "unsigned_char": "uint",
    "UTF": "uint",
    "float": "float",
    "complex_float": "complex",
}
# Types that Python should see as something other than what they are made of.
_SCALARS: Final = {
    "bool": "bool",
    "_Bool": "bool",
    "char": "char",
    "__half": "float16",
    **dict.fromkeys(("__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16", "__bf16"), "bfloat16"),
    "__nv_fp8_e4m3": "float8_e4m3fn",
    "__nv_fp8_e5m2": "float8_e5m2",
}


def keep_line_tables(module: TextModule) -> None:
    """Remove the debug information on variables and types, which the back end does not expect."""
    module.remove_debug_records()
    for name, item in module.items():
        if not item.is_function:
            module.remove_attributes(name, "!dbg")
    module.edit_metadata(lambda node: _BEYOND_LINE_TABLES.sub("", node))


class DebugInfo:
    """A snapshot of a module's debug information, which later edits to the module do not change."""

    def __init__(self, module: TextModule) -> None:
        nodes = ((name, _NODE.match(text)) for name, text in module.metadata().items())
        self._nodes = {name: (found[1], found[2]) for name, found in nodes if found}
        self._globals = dict(module)
        self._types: dict[tuple[str, bool], SourceType] = {}
        locals_ = (self._node(n) for n, node in self._nodes.items() if node[0] == "DILocalVariable")
        self._arguments = {(v["scope"], int(v["arg"])): _name(v) for v in locals_ if "arg" in v}

    def signature(self, kernel: KernelReport) -> Signature:
        function = self._globals[kernel.symbol].attribute("!dbg") or ""
        _, *types = self._list(self._node(self._node(function)["type"])["types"])
        if len(types) != len(kernel.parameters):
            raise AnywarpError(f"cannot tell the parameters of kernel `{kernel.name}` apart")
        parameters = tuple(
            Field(self._arguments.get((function, n)) or f"#{n}", offset, self._type(type))
            for n, (type, (offset, _)) in enumerate(zip(types, kernel.parameters, strict=True), 1)
        )
        return Signature(kernel.symbol, self._qualified(function), parameters)

    def variables(self) -> Iterator[DeviceVariable]:
        """The variables in global and constant memory that the file defines."""
        for symbol, item in self._globals.items():
            if item.space not in SETTABLE_SPACES or item.linkage == "external":
                continue
            name = self._node(item.attribute("!dbg") or "").get("var", "")
            if "name" in (node := self._node(name)):
                type = self._type(node["type"])
                is_fixed = type.is_const or (item.is_constant and item.linkage != "internal")
                yield DeviceVariable(symbol, self._qualified(name), type, not is_fixed)

    def _node(self, name: str) -> _Node:
        kind, body = self._nodes.get(name, ("", ""))
        node = dict(_FIELD.findall(body))
        return node | {"kind": kind, "tag": node.get("tag", "").removeprefix("DW_TAG_")}

    def _list(self, name: str) -> list[str]:
        return re.findall(r"!\d+|null", self._nodes[name][1] if name in self._nodes else name)

    def _qualified(self, name: str) -> str:
        parts = []
        while (node := self._node(name))["kind"]:
            parts.append(_name(node))
            name = node.get("scope", "")
        return "::".join(filter(None, reversed(parts)))

    def _type(self, name: str, behind_pointer: bool = False) -> SourceType:
        """Describe a type. Only one level of pointer is followed, so recursive types are finite."""
        if (key := (name, behind_pointer)) not in self._types:
            type = self._read_type(self._node(name), behind_pointer)
            if scalar := _SCALARS.get(type.name):
                type = SourceType("scalar", type.name, type.size, type.size, scalar=scalar)
            self._types[key] = type
        return self._types[key]

    def _read_type(self, node: _Node, behind_pointer: bool) -> SourceType:
        tag, name, size = node["tag"], _name(node), _bytes(node, "size")
        base = node.get("baseType", "null")
        if node["kind"] == "DIBasicType":
            family = _ENCODINGS.get(node.get("encoding", "").removeprefix("DW_ATE_"))
            if not family or (size > 8 and family != "complex"):
                return SourceType("opaque", name, size, max(size, 1))
            alignment = size // 2 if family == "complex" else size
            return SourceType("scalar", name, size, alignment, scalar=f"{family}{8 * size}")
        if tag in _POINTERS:
            target = _VOID if behind_pointer else self._type(base, behind_pointer=True)
            spelled = self._spelling(base) if behind_pointer else target.name
            return SourceType("pointer", f"{spelled}*", 8, 8, tag != "pointer_type", element=target)
        if tag in _TRANSPARENT or tag == "enumeration_type":
            inner = self._type(base, behind_pointer)
            if tag == "const_type":
                spelled = inner.name if inner.kind == "pointer" else f"const {inner.name}"
                return replace(inner, name=spelled, is_const=True)
            return replace(inner, name=name or inner.name)
        if tag == "array_type":
            return self._array(node, self._type(base, behind_pointer))
        if not size:
            return replace(_VOID, name=name or "void")
        return self._record(node, behind_pointer)

    def _spelling(self, name: str) -> str:
        """The C++ name of a type, without reading its members."""
        node = self._node(name)
        spelled = _name(node) or (
            self._spelling(node["baseType"]) if "baseType" in node else "void"
        )
        if node["tag"] in _POINTERS:
            return f"{spelled}*"
        is_const_value = node["tag"] == "const_type" and not spelled.endswith("*")
        return f"const {spelled}" if is_const_value else spelled

    def _array(self, node: _Node, element: SourceType) -> SourceType:
        counts = [self._node(part).get("count", "") for part in self._list(node["elements"])]
        name, suffix = element.name, ""
        for count in (int(text) if text.isdecimal() else 0 for text in reversed(counts)):
            suffix = f"[{count}]{suffix}"
            shape = count * element.size, element.alignment, element.is_const
            element = SourceType("array", name + suffix, *shape, element=element, count=count)
        if "DIFlagVector" in node.get("flags", ""):
            return replace(element, size=_bytes(node, "size"), alignment=_bytes(node, "size"))
        return element

    def _record(self, node: _Node, behind_pointer: bool) -> SourceType:
        name, size = _name(node) or "struct", _bytes(node, "size")
        members = [self._node(part) for part in self._list(node.get("elements", ""))]
        members = [
            member
            for member in members
            if member["tag"] in ("member", "inheritance")
            and "Static" not in member.get("flags", "")
        ]
        fields: list[Field] = []
        for member in members:
            type, offset = self._type(member["baseType"], behind_pointer), _bytes(member, "offset")
            if type.kind == "struct" and "name" not in member:  # a base, or an anonymous struct
                fields += (replace(field, offset=offset + field.offset) for field in type.fields)
            else:
                fields.append(Field(_name(member) or f"#{len(fields) + 1}", offset, type))
        alignment = _bytes(node, "align") or _natural_alignment(fields, size)
        is_plain = len({field.name for field in fields}) == len(fields) and not any(
            re.search("BitField|Virtual", member.get("flags", "")) for member in members
        )
        if node["tag"] == "union_type" or not is_plain:
            return SourceType("opaque", name, size, alignment)
        return SourceType("struct", name, size, alignment, fields=tuple(fields))


def _natural_alignment(fields: Sequence[Field], size: int) -> int:
    widest = max((field.type.alignment for field in fields), default=1)
    is_packed = size % widest or any(field.offset % field.type.alignment for field in fields)
    return 1 if is_packed else widest


def _bytes(node: _Node, key: str) -> int:
    return int(node.get(key, 0)) // 8


def _name(node: _Node) -> str:
    return _text(node.get("name", ""))


def _text(token: str) -> str:
    return os.fsdecode(unescape(token.strip('"')))

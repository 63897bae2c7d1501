"""Split a file's device code into units, which are compiled and cached one by one.

A unit is a kernel with all that it reaches. Its text is in a canonical form, so that it does not
change with the rest of the file, and two files that make the same instance give the same text.

Function addresses are the exception. A kernel may call through a pointer that another kernel or the
host handed it, and must know what it could be calling. So all that takes the address of a function,
or calls through one, is a single unit. It defines the variables that hold such addresses.

The file is read as text here. Parsing it would cost more than compiling a few of its kernels.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, Interface, Kernel, read_interface
from anywarp.compiler.ir.operations import IS_CONSTANT
from anywarp.compiler.ir.outline import NAME, Item, closure, outline
from anywarp.compiler.ir.tokens import quote, unquote
from anywarp.compiler.ir.values import Module
from anywarp.compiler.middle.footprint import MAX_STATIC_SHARED_BYTES
from anywarp.compiler.middle.unsupported import LAUNCHES, is_provided
from anywarp.compiler.passes import parse

_DEFINITION: Final = re.compile(rf"^(?:attributes )?([%#!]{NAME}) = (.*)", re.MULTILINE)
_TARGET: Final = re.compile(r"^target .*", re.MULTILINE)
_ADDRESS: Final = re.compile(rf'c"[^"]*"|(@{NAME})(\(?)')
_INDIRECT_CALL: Final = re.compile(rf" %{NAME}\(")
#: What names something outside a function's text. Strings come along so that they are passed over.
_TOKEN: Final = re.compile(r'[!#]\d+|[%@]?"[^"]*"|[%@][A-Za-z_.][-\w.$]*|@\d+')
#: The parser drops these, and some hold offsets into the source.
_UNREAD_ATTACHMENT: Final = re.compile(r", !(?!dbg |llvm\.loop )[\w.]+ !\d+")
_PREFIXES: Final = {"%": "%type.", "#": "#", "!": "!"}
_CHECKSUM: Final = re.compile(r', checksumkind: \w+, checksum: "\w+"')
_COMPILE_UNIT: Final = (
    'distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !DIFile(filename: "unit", '
    'directory: "."), isOptimized: true, emissionKind: LineTablesOnly)'
)


@dataclass(frozen=True, slots=True)
class Unit:
    text: str
    #: Its kernels, and the variables that it shares with the rest of the image.
    interface: Interface
    #: Those of the variables that it defines. The image defines the others.
    defines: tuple[str, ...] = ()


class DeviceFile:
    """The device code of one source file or device link, after `lowering.promote_locals`."""

    def __init__(self, text: str, warp_size: int) -> None:
        self.text = text
        self._items = outline(text)
        self._definitions: dict[str, str] = dict(_DEFINITION.findall(text))
        self._uses = {  # a string may hold what looks like a name
            name: [used for used in item.references() if used in self._items]
            for name, item in self._items.items()
        }
        self._variables = [name for name, item in self._items.items() if not item.is_function]
        kernels = [name for name, item in self._items.items() if "ptx_kernel" in item.words]
        skeleton = self.skeleton([*self._variables, *kernels])
        self.interface = read_interface(skeleton, warp_size)
        shared = (v for v in skeleton.variables.values() if v.type.space == AddressSpace.SHARED)
        self._shared_bytes = {variable.name: variable.content.size for variable in shared}

    def skeleton(self, names: Iterable[str]) -> Module:
        """These globals and all that initialisers lead to. Each function's body does nothing."""
        named = closure(names, {name: self._uses[name] for name in self._variables})
        items = [self._items[name] for name in self._in_order(named)]
        texts = (
            item.text if item.text == item.header else f"{item.header}\n  unreachable\n}}"
            for item in items
        )
        return parse(self._module_text(texts, {}))

    def whole(self) -> Unit:
        """All of the file, for a back end that takes it in one piece."""
        interface = self.interface
        roots = [*(kernel.symbol for kernel in interface.kernels), *interface.variables]
        return Unit(self._extract(closure(roots, self._uses)), interface, interface.variables)

    @cached_property
    def groups(self) -> list[tuple[Kernel, ...]]:
        """The kernels of each unit. If the file has function pointers, their unit is the first."""
        kernels = self.interface.kernels
        joined = tuple(kernel for kernel in kernels if kernel.symbol in self._with_pointers)
        alone: list[tuple[Kernel, ...]] = [
            (kernel,) for kernel in kernels if kernel.symbol not in self._with_pointers
        ]
        return [joined, *alone] if self.has_function_pointers else alone

    @property
    def has_function_pointers(self) -> bool:
        return bool(self._with_pointers)

    @cached_property
    def variables(self) -> list[str]:
        """Those of which the image has one copy. A unit has its own strings and shared memory."""
        return [name for name in self._in_order(self._live) if _is_one_object(self._items[name])]

    @cached_property
    def pointer_variables(self) -> tuple[str, ...]:
        """Those of `variables` that lead to the address of a function."""
        return tuple(name for name in self.variables if name in self._with_pointers)

    def unit(self, number: int) -> Unit:
        """The unit of `groups[number]`."""
        names, whole = self._members[number], self.interface
        variables = tuple(name for name in self.variables if name in names)
        interface = replace(
            whole,
            kernels=self.groups[number],
            variables=variables,
            managed=tuple(name for name in whole.managed if name in names),
            scopes=tuple(pair for pair in whole.scopes if pair[0] in names),
        )
        defines = tuple(name for name in variables if name in self._with_pointers)
        return Unit(self._extract(names), interface, defines)

    def length(self, number: int) -> int:
        """The characters in a unit's functions, as a measure of how long it takes to compile."""
        items = (self._items[name] for name in self._members[number])
        return sum(len(item.text) for item in items if item.is_function)

    def may_be_refused(self, number: int) -> bool:
        """Whether a unit names something that is an error, unless the optimiser removes it."""
        names = self._members[number]
        shared = sum(self._shared_bytes.get(name, 0) for name in names)
        return shared > MAX_STATIC_SHARED_BYTES or not names.isdisjoint(self._missing)

    @cached_property
    def _members(self) -> list[set[str]]:
        """The globals of each unit."""
        return list(map(self._find_members, range(len(self.groups))))

    def _find_members(self, number: int) -> set[str]:
        roots = [kernel.symbol for kernel in self.groups[number]]
        if self.has_function_pointers and not number:
            roots += self.pointer_variables
        names = closure(roots, self._uses)
        if not names.isdisjoint(self._testing_for_constants):
            constants = (n for n in self.variables if self._items[n].space == AddressSpace.CONSTANT)
            names |= closure(constants, self._uses)
        return names

    @cached_property
    def _live(self) -> set[str]:
        kernels = (kernel.symbol for kernel in self.interface.kernels)
        return closure([*kernels, *self.interface.variables], self._uses)

    @cached_property
    def _with_pointers(self) -> set[str]:
        """The globals that may come to take a function's address or to call through one."""
        users = defaultdict(list)
        for name in self._live:
            for used in self._uses[name]:
                users[used].append(name)
        items = [self._items[name] for name in self._in_order(self._live)]
        found = [item.name for item in items if self._handles_function_pointers(item)]
        if found and self._testing_for_constants:  # whose units hold every constant variable
            found += self._testing_for_constants
        return closure(found, users)

    def _handles_function_pointers(self, item: Item) -> bool:
        named = {unquote(name) for name, call in _ADDRESS.findall(item.text) if name and not call}
        takes_address = any(name in self._items and self._items[name].is_function for name in named)
        return takes_address or (item.is_function and bool(_INDIRECT_CALL.search(item.text)))

    @cached_property
    def _testing_for_constants(self) -> set[str]:
        """The functions that may ask whether a pointer is into any of the constant variables."""
        words = (IS_CONSTANT.name, "isspacep")
        if not any(word in self.text for word in words):
            return set()
        items = (self._items[name] for name in self._in_order(self._live))
        return {item.name for item in items if any(word in item.text for word in words)}

    @cached_property
    def _missing(self) -> set[str]:
        declared = (item for item in self._items.values() if item.linkage == "external")
        return {*LAUNCHES, *(i.name for i in declared if not is_provided(i.name, i.space))}

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._items)}

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(self._places.keys() & names, key=self._places.__getitem__)

    def _extract(self, names: set[str]) -> str:
        """A module of these globals, in the order in which its kernels first come to them."""
        order = [name for name in self._in_order(names) if "ptx_kernel" in self._items[name].words]
        seen = set(order)
        for name in order:
            fresh = [used for used in self._uses[name] if used in names and used not in seen]
            order += fresh
            seen.update(fresh)
        items = [self._items[name] for name in order + self._in_order(names - seen)]
        private = (item for item in items if item.linkage == "private" and not _is_one_object(item))
        renamed = {f"@{quote(item.name)}": f"@.literal.{n}" for n, item in enumerate(private)}
        texts = (item.text + "\n}" * (item.text != item.header) for item in items)
        return self._module_text(texts, renamed)

    def _module_text(self, globals_: Iterable[str], renamed: dict[str, str]) -> str:
        """Add the types, attributes and metadata that the globals need, numbered afresh."""
        needed: list[str] = []

        def renumber(match: re.Match[str]) -> str:
            token = match[0]
            if token not in renamed and token in self._definitions:
                renamed[token] = f"{_PREFIXES[token[0]]}{len(needed)}"
                needed.append(token)
            return renamed.get(token, token)

        flags = f"!llvm.module.flags = {self._definitions.get('!llvm.module.flags', '!{}')}"
        body = _TOKEN.sub(renumber, _UNREAD_ATTACHMENT.sub("", "\n".join([*globals_, flags])))
        lines, compile_units = [*_TARGET.findall(self.text, 0, 4096), body], []
        for token in needed:  # which grows meanwhile
            definition = self._definitions[token]
            if definition.startswith("distinct !DICompileUnit("):
                compile_units.append(renamed[token])
                definition = _COMPILE_UNIT
            elif definition.startswith("!DIFile("):
                definition = _CHECKSUM.sub("", definition)
            keyword = "attributes " if token[0] == "#" else ""
            lines.append(f"{keyword}{renamed[token]} = {_TOKEN.sub(renumber, definition)}")
        return "\n".join([*lines, f"!llvm.dbg.cu = !{{{', '.join(compile_units)}}}\n"])


def _is_one_object(item: Item) -> bool:
    """Whether this defines a variable whose address or contents could tell two copies apart."""
    is_defined = not item.is_function and item.linkage != "external"
    is_literal = item.is_constant and item.linkage == "private" and "unnamed_addr" in item.words
    return is_defined and not is_literal and item.space != AddressSpace.SHARED

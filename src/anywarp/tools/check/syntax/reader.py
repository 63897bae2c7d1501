"""Read places, types and declarations off libclang's cursors."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from anywarp.tools.check.syntax.libclang import ClangType, Cursor, CursorKind, Library, Position
from anywarp.tools.check.syntax.model import BOOL, LANE_MASK, OTHER, ExprType, VarDecl
from anywarp.tools.check.syntax.repaired import Original
from anywarp.tools.check.syntax.source import SourceFile, SourceSpan

# By the numbers of libclang's CXTypeKind.
_SCALARS: Final[Mapping[int, ExprType]] = {
    3: BOOL,
    **{kind: ExprType("integer", bits) for kind, bits in {4: 8, 5: 8, 8: 16, 9: 32}.items()},
    **{kind: ExprType("integer", 64) for kind in (10, 11)},
    **{
        kind: ExprType("integer", bits, True)
        for kind, bits in {13: 8, 14: 8, 16: 16, 17: 32}.items()
    },
    **{kind: ExprType("integer", 64, True) for kind in (18, 19)},
    101: ExprType("pointer"),
    176: ExprType("vector"),
}
_REFERENCES: Final = (103, 104)
_RECORD: Final = 105
_ARRAYS: Final = (112, 114, 115, 116)

_FOLLOWS_THE_WARP: Final = re.compile(r"cudaLaneMask_t|decltype\((?:__activemask|__ballot)")
_INTEGER_WORD: Final = r"(?:unsigned|signed|int|short|long|char)\b"
# The last words before a name, which may be `unsigned int const &`.
_TYPE_BEFORE_NAME: Final = (
    rf"(?<![\w:])((?:{_INTEGER_WORD}\s+)*{_INTEGER_WORD}|(?!const\b)[\w:]+)(?:\s+const)?[\s&]*\Z"
)
_NOWHERE: Final = SourceFile("", b"")


class Reader:
    def __init__(
        self,
        clang: Library,
        unit: int,
        system_dirs: Sequence[str],
        originals: Mapping[str, Original],
    ) -> None:
        self.clang = clang
        self.unit = unit
        self.files: dict[int | None, SourceFile] = {}  # the user's, and no library's
        self._originals: dict[int | None, Original] = {}
        self._types: dict[int, ExprType] = {}
        system = tuple(f"{folder}/" for folder in system_dirs)
        for file in clang.files(unit):
            if clang.text(clang.getFileName(file)).startswith(system):  # far quicker than asking
                continue
            if not clang.Location_isInSystemHeader(clang.getLocationForOffset(unit, file, 0)):
                path = self.path(file)
                if original := originals.get(path):
                    self._originals[file] = original
                data = original.data if original else clang.contents(unit, file)
                self.files[file] = SourceFile(path, data)

    def path(self, file: int) -> str:
        return os.path.realpath(self.clang.text(self.clang.getFileName(file)))

    def is_users(self, cursor: Cursor) -> bool:
        return self.clang.offset(self.clang.getCursorLocation(cursor))[0] in self.files

    def span(self, cursor: Cursor) -> SourceSpan:
        first, last = self.clang.extent(cursor)
        (file, start), (last_file, end) = self._offset(first), self._offset(last)
        if file != last_file or end <= start:  # it starts or ends inside a macro
            return self.token(first)
        return SourceSpan(self.files.get(file, _NOWHERE), start, end)

    def token(self, position: Position, *, spelled: bool = False) -> SourceSpan:
        file, start = self._offset(position, spelled=spelled)
        source = self.files.get(file, _NOWHERE)
        return SourceSpan(source, start, len(source.data)).find(r"[\w']*") or SourceSpan(
            source, start, start
        )

    def name_span(self, cursor: Cursor) -> SourceSpan:
        return self.token(self.clang.getCursorLocation(cursor))

    def type_of(self, cursor: Cursor) -> ExprType:
        return self.type(self.clang.getCursorType(cursor))

    def type(self, written: ClangType) -> ExprType:
        if not written.type:
            return OTHER
        if written.type not in self._types:
            self._types[written.type] = self._translate(written)
        return self._types[written.type]

    def variable(self, cursor: Cursor) -> VarDecl:
        """All of a declaration but its initializer."""
        clang, name = self.clang, self.name_span(cursor)
        written = clang.getCursorType(cursor)
        variable = VarDecl(clang.name(cursor), self.type(written), name)
        variable.role = "parameter" if cursor.kind == CursorKind.PARAMETER else "variable"
        if cursor.kind == CursorKind.FIELD:
            variable.role = "field"
        variable.constant = bool(clang.isConstQualifiedType(clang.getCanonicalType(written)))
        variable.type_span = self.type_span(cursor, variable)
        variable.shared = any(child.kind == CursorKind.SHARED for child in clang.children(cursor))
        spelling = clang.text(clang.getTypeSpelling(written))
        # A kernel's pointer to OpenCL's local memory stands for an array there.
        if variable.type.kind != "pointer" or variable.role == "parameter":
            variable.shared |= "__local " in spelling
        if variable.type.kind in {"array", "pointer"}:
            variable.volatile = "volatile" in spelling
            rest = SourceSpan(name.file, name.end, self.span(cursor).end)
            while extent := rest.find(r"\s*\[([^][]*)\]"):
                variable.extent_spans += (extent,)
                rest = SourceSpan(rest.file, extent.end + 1, rest.end)
        return variable

    def type_span(self, cursor: Cursor, variable: VarDecl) -> SourceSpan | None:
        name = variable.span
        if variable.type.kind != "integer" or name.text != variable.name:
            return None
        whole = self.span(cursor)
        rest = SourceSpan(name.file, whole.end, whole.end + 8)
        if cursor.kind != CursorKind.PARAMETER and rest.text.lstrip().startswith(","):
            return None
        return SourceSpan(name.file, whole.start, name.start).find(_TYPE_BEFORE_NAME)

    def _offset(self, position: Position, *, spelled: bool = False) -> tuple[int | None, int]:
        file, offset = self.clang.offset(position, spelled=spelled)
        return file, original.offset(offset) if (original := self._originals.get(file)) else offset

    def _translate(self, written: ClangType) -> ExprType:
        clang = self.clang
        canonical = clang.getCanonicalType(written)
        if canonical.kind in _REFERENCES:
            return replace(self.type(clang.getPointeeType(canonical)), reference=True)
        if canonical.kind == _RECORD:
            name = clang.text(clang.getTypeSpelling(canonical))
            return ExprType("record", name=name.removeprefix("const "))
        if canonical.kind in _ARRAYS:
            element = clang.getArrayElementType(canonical)
            inner = self.type(element)
            known = element.kind in _SCALARS or element.kind in {21, 22}  # float and double
            size = clang.Type_getSizeOf(element) if known else inner.element_bytes
            extents = (max(clang.getArraySize(canonical), 0), *inner.extents)
            return ExprType("array", inner.bits, inner.signed, extents, size)
        scalar = _SCALARS.get(canonical.kind, OTHER)
        if scalar.bits and _FOLLOWS_THE_WARP.search(clang.text(clang.getTypeSpelling(written))):
            return LANE_MASK
        return scalar

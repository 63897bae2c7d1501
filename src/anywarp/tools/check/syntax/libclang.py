"""The part of libclang's C API that we use.

LLVM's own bindings are not released for each version of clang, and cost several times as much a
node. The C API is stable, so a table of its signatures is all that it takes.
"""

from __future__ import annotations

import ctypes
import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_longlong, c_uint, c_void_p
from enum import IntEnum
from functools import cache
from typing import Any, Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain.model import LLVM_VERSION


class CursorKind(IntEnum):
    UNEXPOSED_DECL = 1
    STRUCT = 2
    UNION = 3
    CLASS = 4
    FIELD = 6
    ENUMERATOR = 7
    FUNCTION = 8
    VARIABLE = 9
    PARAMETER = 10
    METHOD = 21
    NAMESPACE = 22
    LINKAGE = 23
    CONSTRUCTOR = 24
    DESTRUCTOR = 25
    CONVERSION = 26
    VALUE_TEMPLATE_PARAMETER = 28
    FUNCTION_TEMPLATE = 30
    CLASS_TEMPLATE = 31
    PARTIAL_SPECIALIZATION = 32
    MEMBER_INITIALIZER = 47
    OVERLOADS = 49
    UNEXPOSED = 100
    NAME = 101
    MEMBER = 102
    CALL = 103
    INTEGER = 106
    REAL = 107
    STRING = 109
    CHARACTER = 110
    PARENTHESES = 111
    UNARY = 112
    SUBSCRIPT = 113
    BINARY = 114
    COMPOUND_ASSIGNMENT = 115
    CONDITIONAL = 116
    C_CAST = 117
    INITIALIZER_LIST = 119
    STATIC_CAST = 124
    REINTERPRET_CAST = 126
    CONST_CAST = 127
    FUNCTIONAL_CAST = 128
    BOOLEAN = 130
    THIS = 132
    SIZEOF = 136
    LAMBDA = 144
    FIRST_STATEMENT = 200
    BLOCK = 202
    CASE = 203
    DEFAULT = 204
    IF = 205
    SWITCH = 206
    WHILE = 207
    DO = 208
    FOR = 209
    CONTINUE = 212
    BREAK = 213
    RETURN = 214
    ASM = 215
    RANGE_FOR = 225
    TRANSLATION_UNIT = 350
    DEVICE = 413
    GLOBAL = 414
    SHARED = 416
    FRIEND = 603


class _String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class _UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", ctypes.c_ulong))


class Position(Structure):
    _fields_ = (("sources", c_void_p), ("language", c_void_p), ("raw", c_uint))


class _Range(Structure):
    _fields_ = (("sources", c_void_p), ("language", c_void_p), ("start", c_uint), ("end", c_uint))


class ClangType(Structure):
    _fields_ = (("kind", c_int), ("type", c_void_p), ("unit", c_void_p))


class Cursor(Structure):
    _fields_ = (
        ("kind", c_int),
        ("extra", c_int),
        ("node", c_void_p),  # identifies a declaration
        ("detail", c_void_p),
        ("unit", c_void_p),
    )

    @property
    def is_expression(self) -> bool:
        return bool(CursorKind.UNEXPOSED <= self.kind < CursorKind.FIRST_STATEMENT)

    @property
    def is_code(self) -> bool:
        return bool(CursorKind.UNEXPOSED <= self.kind < CursorKind.TRANSLATION_UNIT)

    @property
    def exists(self) -> bool:
        return self.kind not in _NULL_KINDS


_NULL_KINDS: Final = range(70, 74)
_KEEP_GOING: Final = 0x200
_ERROR: Final = 3
_WITH_PLACE_AND_FLAG: Final = 0x1 | 0x2 | 0x8
_INTEGER_RESULT: Final = 1
_CONTINUE: Final = 1

_Visitor: Final = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)
_FieldVisitor: Final = ctypes.CFUNCTYPE(c_int, Cursor, ctypes.py_object)
_FileVisitor: Final = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint, ctypes.py_object)
_DECODED: Final = (None, Position, POINTER(c_void_p), c_void_p, c_void_p, POINTER(c_uint))

# Each row is the result, then the parameters.
_SIGNATURES: Final[Mapping[str, tuple[Any, ...]]] = {
    "createIndex": (c_void_p, c_int, c_int),
    "disposeIndex": (None, c_void_p),
    "parseTranslationUnit2FullArgv": (
        *(c_int, c_void_p, c_char_p, POINTER(c_char_p), c_int),
        *(POINTER(_UnsavedFile), c_uint, c_uint, POINTER(c_void_p)),
    ),
    "disposeTranslationUnit": (None, c_void_p),
    "getTranslationUnitCursor": (Cursor, c_void_p),
    "getInclusions": (None, c_void_p, _FileVisitor, ctypes.py_object),
    "getNumDiagnostics": (c_uint, c_void_p),
    "getDiagnostic": (c_void_p, c_void_p, c_uint),
    "getDiagnosticSeverity": (c_int, c_void_p),
    "getDiagnosticSpelling": (_String, c_void_p),
    "getDiagnosticLocation": (Position, c_void_p),
    "getChildDiagnostics": (c_void_p, c_void_p),
    "getNumDiagnosticsInSet": (c_uint, c_void_p),
    "getDiagnosticInSet": (c_void_p, c_void_p, c_uint),
    "formatDiagnostic": (_String, c_void_p, c_uint),
    "getCString": (c_char_p, _String),
    "disposeString": (None, _String),
    "getFileName": (_String, c_void_p),
    "getFileContents": (c_void_p, c_void_p, c_void_p, POINTER(ctypes.c_size_t)),
    "getFileLocation": _DECODED,
    "getSpellingLocation": _DECODED,
    "getLocationForOffset": (Position, c_void_p, c_void_p, c_uint),
    "Location_isInSystemHeader": (c_int, Position),
    "visitChildren": (c_uint, Cursor, _Visitor, ctypes.py_object),
    "getCursorSpelling": (_String, Cursor),
    "getCursorPrettyPrinted": (_String, Cursor, c_void_p),
    "getCursorLocation": (Position, Cursor),
    "getCursorExtent": (_Range, Cursor),
    "getCursorReferenced": (Cursor, Cursor),
    "getCursorDefinition": (Cursor, Cursor),
    "getCursorType": (ClangType, Cursor),
    "getCursorResultType": (ClangType, Cursor),
    "getCursorBinaryOperatorKind": (c_int, Cursor),
    "getBinaryOperatorKindSpelling": (_String, c_int),
    "getCursorUnaryOperatorKind": (c_int, Cursor),
    "getUnaryOperatorKindSpelling": (_String, c_int),
    "getNumOverloadedDecls": (c_uint, Cursor),
    "getOverloadedDecl": (Cursor, Cursor, c_uint),
    "getEnumConstantDeclValue": (c_longlong, Cursor),
    "Cursor_getNumArguments": (c_int, Cursor),
    "Cursor_getArgument": (Cursor, Cursor, c_uint),
    "Cursor_getVarDeclInitializer": (Cursor, Cursor),
    "Cursor_getGCCAssemblyTemplate": (_String, Cursor),
    "Cursor_getGCCAssemblyNumOutputs": (c_uint, Cursor),
    "Cursor_Evaluate": (c_void_p, Cursor),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (c_longlong, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
    "getCanonicalType": (ClangType, ClangType),
    "getPointeeType": (ClangType, ClangType),
    "getArrayElementType": (ClangType, ClangType),
    "getArraySize": (c_longlong, ClangType),
    "getTypeSpelling": (_String, ClangType),
    "isConstQualifiedType": (c_uint, ClangType),
    "Type_getSizeOf": (c_longlong, ClangType),
    "Type_visitFields": (c_uint, ClangType, _FieldVisitor, ctypes.py_object),
}


class LibclangError(Exception):
    """clang gave no syntax tree at all."""


class Library:
    """Each function of `_SIGNATURES` is an attribute. The methods hide C's calling conventions."""

    def __init__(self, path: str) -> None:
        loaded = ctypes.CDLL(path)
        for name, (result, *parameters) in _SIGNATURES.items():
            function = getattr(loaded, f"clang_{name}")
            function.restype, function.argtypes = result, parameters
            setattr(self, name, function)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)

    @contextmanager
    def parse(self, command: Sequence[str], contents: Mapping[str, bytes]) -> Iterator[int]:
        """A translation unit, in which `contents` stand in for the files of those names."""
        argv = (c_char_p * len(command))(*map(os.fsencode, command))
        rows = [_UnsavedFile(os.fsencode(name), data, len(data)) for name, data in contents.items()]
        unsaved = (_UnsavedFile * len(rows))(*rows)
        index, unit = self.createIndex(0, 0), c_void_p()
        try:
            self.parseTranslationUnit2FullArgv(
                index, None, argv, len(argv), unsaved, len(rows), _KEEP_GOING, byref(unit)
            )
            if not unit.value:
                raise LibclangError
            yield unit.value
        finally:
            self.disposeTranslationUnit(unit)
            self.disposeIndex(index)

    def text(self, string: _String) -> str:
        data = self.getCString(string)
        self.disposeString(string)
        return os.fsdecode(data or b"")

    def name(self, cursor: Cursor) -> str:
        return self.text(self.getCursorSpelling(cursor))

    def children(self, cursor: Cursor) -> list[Cursor]:
        found: list[Cursor] = []
        self.visitChildren(cursor, _collect_child, found)
        return found

    def fields(self, record: ClangType) -> list[Cursor]:
        found: list[Cursor] = []
        self.Type_visitFields(self.getCanonicalType(record), _collect_field, found)
        return found

    def files(self, unit: int) -> list[int]:
        found: list[int] = []
        self.getInclusions(unit, _collect_file, found)
        return list(dict.fromkeys(found))

    def contents(self, unit: int, file: int) -> bytes:
        size = ctypes.c_size_t()
        start = self.getFileContents(unit, file, byref(size))
        return ctypes.string_at(start, size.value) if start else b""

    def errors(self, unit: int) -> Iterator[tuple[str, Position]]:
        for number in range(self.getNumDiagnostics(unit)):
            found = self.getDiagnostic(unit, number)
            if self.getDiagnosticSeverity(found) >= _ERROR:
                message = self.text(self.getDiagnosticSpelling(found))
                yield message, self.getDiagnosticLocation(found)

    def messages(self, unit: int) -> str:
        """The first line of each message and of its notes, as the compiler prints them."""
        found = []
        for number in range(self.getNumDiagnostics(unit)):
            found.append(self.getDiagnostic(unit, number))
            notes = self.getChildDiagnostics(found[-1])
            count = self.getNumDiagnosticsInSet(notes)
            found += (self.getDiagnosticInSet(notes, note) for note in range(count))
        return "\n".join(self.text(self.formatDiagnostic(d, _WITH_PLACE_AND_FLAG)) for d in found)

    def extent(self, cursor: Cursor) -> tuple[Position, Position]:
        whole = self.getCursorExtent(cursor)
        context = whole.sources, whole.language
        return Position(*context, whole.start), Position(*context, whole.end)

    def offset(self, position: Position, *, spelled: bool = False) -> tuple[int | None, int]:
        """The file and offset: of a macro's use, or if `spelled` of the token in its body."""
        file, offset = c_void_p(), c_uint()
        decode = self.getSpellingLocation if spelled else self.getFileLocation
        decode(position, file, None, None, offset)
        return file.value, offset.value

    def integer(self, cursor: Cursor) -> int | None:
        if not (result := self.Cursor_Evaluate(cursor)):
            return None
        is_integer = self.EvalResult_getKind(result) == _INTEGER_RESULT
        value = self.EvalResult_getAsLongLong(result) if is_integer else None
        self.EvalResult_dispose(result)
        return value


def _append(found: list[Any], item: object) -> int:
    found.append(item)
    return _CONTINUE


_collect_child: Final = _Visitor(lambda child, _parent, found: _append(found, child))
_collect_field: Final = _FieldVisitor(lambda field, found: _append(found, field))
_collect_file: Final = _FileVisitor(lambda file, _stack, _depth, found: found.append(file))


@cache
def load(clang: str) -> Library:
    """The libclang that was installed with the compiler at the path `clang`."""
    prefix = glob.escape(os.path.dirname(os.path.dirname(os.path.realpath(clang))))
    patterns = (f"libclang-{LLVM_VERSION}.so*", "libclang.so*")
    for path in (path for name in patterns for path in sorted(glob.glob(f"{prefix}/lib*/{name}"))):
        try:
            return Library(path)
        except (OSError, AttributeError):  # another processor's, or an older version
            continue
    raise AnywarpError(
        f"there is no libclang {LLVM_VERSION} to go with {clang}",
        help=f"install it (on Debian or Ubuntu: `apt install libclang1-{LLVM_VERSION}`), "
        "or set ANYWARP_TOOLCHAIN=managed to have anywarp fetch its own",
    )

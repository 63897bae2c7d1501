"""Reading pointer arithmetic."""

from __future__ import annotations

from anywarp.compiler.ir.types import ArrayType, StructType, VectorType
from anywarp.compiler.ir.values import Expression, Instruction, Int, Value


def offset_terms(step: Instruction | Expression) -> tuple[int, list[tuple[Value, int]]]:
    """A getelementptr's offset in bytes: a constant, and each variable index with its scale."""
    assert step.subject is not None
    constant, terms = 0, []
    container: ArrayType | StructType | VectorType | None = ArrayType(step.subject, 0)
    for index in step.operands[1:]:
        assert container is not None
        if isinstance(container, StructType):
            assert isinstance(index, Int)
            constant += container.offsets[index.value]
            element = container.members[index.value]
        else:
            element = container.element
            if isinstance(index, Int):
                constant += index.signed * element.size
            else:
                terms.append((index, element.size))
        container = element if isinstance(element, ArrayType | StructType | VectorType) else None
    return constant, terms


def origins(pointer: Value) -> set[Value]:
    """The values that `pointer` may be an offset from."""
    found: set[Value] = set()
    seen, pending = {pointer}, [pointer]
    while pending:
        value = pending.pop()
        if not isinstance(value, Instruction | Expression) or value.op not in _SOURCES:
            found.add(value)
            continue
        for source in value.operands[_SOURCES[value.op]]:
            if source not in seen:
                seen.add(source)
                pending.append(source)
    return found


def constant_offset(pointer: Value) -> tuple[Value, int]:
    """`pointer` as a base and a known distance from it."""
    total = 0
    while isinstance(pointer, Instruction | Expression):
        if pointer.op == "getelementptr":
            constant, terms = offset_terms(pointer)
            if terms:
                break
            total += constant
        elif pointer.op != "addrspacecast":
            break
        pointer = pointer.operands[0]
    return pointer, total


_SOURCES = {
    "getelementptr": slice(1),
    "addrspacecast": slice(1),
    "freeze": slice(1),
    "select": slice(1, None),
    "phi": slice(None),
}

"""LLVM's opcodes and instruction flags, by family."""

from typing import Final

DIVISIONS: Final = frozenset({"sdiv", "udiv", "srem", "urem"})
SHIFTS: Final = frozenset({"shl", "lshr", "ashr"})
BINARY: Final = (
    frozenset({"add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "frem"})
    | DIVISIONS
    | SHIFTS
)
CASTS: Final = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
COMPARISONS: Final = frozenset({"icmp", "fcmp"})
ATOMICS: Final = frozenset({"atomicrmw", "cmpxchg"})
TERMINATORS: Final = frozenset({"br", "switch", "ret", "unreachable"})

#: The result depends on the operands alone, and nothing else happens.
PURE: Final = (
    BINARY
    | CASTS
    | COMPARISONS
    | {"fneg", "freeze", "select", "getelementptr", "extractvalue", "insertvalue"}
    | {"extractelement", "insertelement", "shufflevector"}
)

FLAGS: Final = frozenset(
    {"nsw", "nuw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds"}
    | {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}
    | {"volatile", "atomic", "weak"}
)
ORDERINGS: Final = frozenset({"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"})

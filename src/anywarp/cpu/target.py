"""What a processor's vector unit does well. No other module knows an instruction set."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.diagnostics import AnywarpError
from anywarp.ir.llvm import Machine, host_machine


@dataclass(frozen=True, slots=True)
class Permute:
    """An intrinsic that picks 32-bit lanes from its tables. The indices follow the first table."""

    intrinsic: str
    lanes: int
    tables: int


@dataclass(frozen=True, slots=True)
class Target:
    machine: Machine
    register_bits: int
    masked_bits: frozenset[int] = frozenset()  # elements that have masked loads and stores
    free_masks: bool = False  # a masked store costs what a plain one does
    gathered_bits: frozenset[int] = frozenset()  # elements that have gathers and scatters
    permutes: tuple[Permute, ...] = ()  # widest first

    @property
    def attributes(self) -> set[str]:
        """For every function that we define."""
        widths = ("prefer-vector-width", "min-legal-vector-width")
        return {"nounwind", '"probe-stack"="inline-asm"'} | {
            f'"{name}"="{self.register_bits}"' for name in widths
        }


#: The baselines that users can build for, with the features that matter here.
_BASELINES: dict[str, set[str]] = {
    "x86-64": set(),
    "x86-64-v2": set(),
    "x86-64-v3": {"+avx2"},
    "x86-64-v4": {"+avx2", "+avx512bw"},
}
_AVX2_PERMUTE = Permute("x86.avx2.permd", lanes=8, tables=1)
_AVX512_PERMUTE = Permute("x86.avx512.vpermi2var.d.512", lanes=16, tables=2)


def find_target(processor: str | None) -> Target:
    machine = host_machine()
    features = set(machine.features.split(","))
    if processor:
        if processor not in _BASELINES or not machine.triple.startswith("x86_64"):
            raise AnywarpError(
                f"cannot build for the processor '{processor}' on this machine",
                help=f"unset ANYWARP_PROCESSOR, or on x86-64 choose from {', '.join(_BASELINES)}",
            )
        machine, features = Machine(machine.triple, processor), _BASELINES[processor]
    if "+avx512bw" in features:
        masked, gathered = frozenset({8, 16, 32, 64}), frozenset({32, 64})
        return Target(machine, 512, masked, True, gathered, (_AVX512_PERMUTE, _AVX2_PERMUTE))
    if "+avx2" in features:
        return Target(machine, 256, frozenset({32, 64}), permutes=(_AVX2_PERMUTE,))
    return Target(machine, 128)

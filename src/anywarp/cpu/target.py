"""What a processor's vector unit does well. No other module knows an instruction set."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.diagnostics import AnywarpError
from anywarp.ir.llvm import Machine, host_machine
from anywarp.processors import BASELINES, FEATURES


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


_AVX2_PERMUTE = Permute("x86.avx2.permd", lanes=8, tables=1)
_AVX512_PERMUTE = Permute("x86.avx512.vpermi2var.d.512", lanes=16, tables=2)


def needed_features(machine: Machine) -> tuple[str, ...]:
    if not machine.features:
        return BASELINES.get(machine.processor, ())
    return tuple(name for name in FEATURES if f"+{name}" in machine.features.split(","))


def find_target(processor: str | None) -> Target:
    machine = host_machine()
    if processor and processor != "native":
        if processor not in BASELINES or not machine.triple.startswith("x86_64"):
            raise AnywarpError(
                f"cannot build for the processor '{processor}' on this machine",
                help=f"give `--processor native`, or on x86-64 one of {', '.join(BASELINES)}",
            )
        machine = Machine(machine.triple, processor)
    features = needed_features(machine)
    if "avx512bw" in features:
        masked, gathered = frozenset({8, 16, 32, 64}), frozenset({32, 64})
        return Target(machine, 512, masked, True, gathered, (_AVX512_PERMUTE, _AVX2_PERMUTE))
    if "avx2" in features:
        return Target(machine, 256, frozenset({32, 64}), permutes=(_AVX2_PERMUTE,))
    return Target(machine, 128)

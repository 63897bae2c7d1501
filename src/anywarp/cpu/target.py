"""What a processor's vector unit does well. No other module knows an instruction set."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.ir.llvm import Machine, host_machine


@dataclass(frozen=True, slots=True)
class Target:
    machine: Machine
    register_bits: int
    masked_bits: frozenset[int] = frozenset()  # elements that have masked loads and stores
    free_masks: bool = False  # a masked store costs what a plain one does
    gathered_bits: frozenset[int] = frozenset()  # elements that have gathers and scatters

    @property
    def attributes(self) -> set[str]:
        """For every function that we define."""
        widths = ("prefer-vector-width", "min-legal-vector-width")
        return {"nounwind", '"probe-stack"="inline-asm"'} | {
            f'"{name}"="{self.register_bits}"' for name in widths
        }


#: The x86 levels, which name their features where a processor's own name does not.
_LEVELS = {"x86-64-v3": {"+avx2"}, "x86-64-v4": {"+avx2", "+avx512bw"}}


def find_target(processor: str | None) -> Target:
    machine = host_machine()
    features = set(machine.features.split(","))
    if processor:
        machine, features = Machine(machine.triple, processor), _LEVELS.get(processor, set())
    if "+avx512bw" in features:
        return Target(machine, 512, frozenset({8, 16, 32, 64}), True, frozenset({32, 64}))
    if "+avx2" in features:
        return Target(machine, 256, frozenset({32, 64}))
    return Target(machine, 128)

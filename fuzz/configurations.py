"""The ways in which a batch of kernels can be built and run. No result may depend on them."""

import platform
import random
from dataclasses import dataclass, replace

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.target import find_target, needed_features
from anywarp.compiler.cpu.tuning import Optimization, Tuning
from anywarp.compiler.ir.llvm import host_machine
from anywarp.frontend.options import CompileOptions
from anywarp.targets.devices import find_device
from anywarp.targets.processors import BASELINES

MODES = [(hardware, n) for hardware in (32, 64, 16, 8) for n in (64, 32, 16, 8) if n <= hardware]
LANES = (1, 8, 16, 32, 64)
VARIANTS = {
    "rows": lambda lanes: (Variant(lanes),),
    "flat": lambda lanes: (Variant(lanes, flat=True),),
    "whole": lambda lanes: (Variant.of_whole_vectors(lanes), Variant(lanes))[lanes == 1 :],
}
OPTIMIZATIONS = {one.name.lower().replace("_", "-"): one for one in Optimization}


def processors():
    """Those whose code this machine can run."""
    if platform.machine() != "x86_64":
        return ["native"]
    features = set(needed_features(host_machine()))
    return ["native", *(name for name, needs in BASELINES.items() if features.issuperset(needs))]


@dataclass(frozen=True)
class Configuration:
    hardware_width: int = 32
    warp_size: int = 32
    processor: str = "native"
    variant: str = "auto"  # with `lanes`, for kernels that cannot observe their warp
    lanes: int = 32
    without: tuple[str, ...] = ()  # optimizations
    thresholds: str = "usual"  # `low` and `high` put every kernel on one side of each
    build: str = "optimized"  # or `debug`, as under -G, or `profiled`
    workers: int = 1

    @staticmethod
    def of_batch(batch, forced):
        """`forced` has the fields that are not left to chance."""
        rng = random.Random(f"configuration {batch}")
        drawn = Configuration(
            *MODES[batch % len(MODES)],
            processor=rng.choice(["native", *processors()]),
            variant=rng.choice(list(VARIANTS) + ["auto"] * 3 * ("lanes" not in forced)),
            lanes=rng.choice(LANES),
            without=tuple(name for name in OPTIMIZATIONS if rng.random() < 0.15),
            thresholds=rng.choice(["usual", "usual", "low", "low", "high"]),
            build=rng.choices(["optimized", "debug", "profiled"], [22, 2, 1])[0],
            workers=rng.choice([1, 1, 1, 2]),
        )
        return replace(drawn, **forced)

    def options(self):
        return CompileOptions(
            targets=(find_device(f"cpu{self.hardware_width}"),),
            mode=self.warp_size,
            common_flags=["-w"],
            optimize_device=self.build != "debug",
            counters=self.build == "profiled",
            processor=self.processor,
        )

    def target(self):
        tuning = Tuning(
            optimizations=frozenset(Optimization) - {OPTIMIZATIONS[name] for name in self.without},
            variants=VARIANTS[self.variant](self.lanes) if self.variant in VARIANTS else (),
        )
        target = find_target(self.processor)
        if self.thresholds == "low":  # whatever is done to large launches, long waits and long code
            tuning = replace(tuning, nontemporal_bytes=1, patience=1, spin_patience=1)
            tuning = replace(tuning, lock_patience=1, longest_as_threads=0)
            tuning = replace(tuning, most_tail_copies=0, most_copied=0, longest_block=40)
            return replace(target, nontemporal_workers=1, tuning=tuning)
        if self.thresholds == "high":  # and to large kernels
            tuning = replace(tuning, small_kernel=0, largest_written_twice=0)
        return replace(target, tuning=tuning)

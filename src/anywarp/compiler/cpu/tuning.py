"""The choices of the CPU back end that decide only speed. The fuzzer varies all of them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.ir.long_blocks import LONGEST


class Optimization(Enum):
    """The steps of the vectorizer that a kernel is right without."""

    JOIN_FIELDS = auto()
    JOIN_ITERATIONS = auto()
    PREFETCH = auto()
    INTERCHANGE_GRID_STRIDE = auto()
    INTERLEAVE_VECTORS = auto()


@dataclass(frozen=True, slots=True)
class Tuning:
    optimizations: frozenset[Optimization] = frozenset(Optimization)
    #: In place of the cost model's choice, for every kernel that cannot observe its warp.
    variants: tuple[Variant, ...] = ()
    #: In instructions. A kernel up to this size is worth a form for blocks of whole vectors.
    small_kernel: int = 600
    #: How many times faster a kernel must be estimated to run, to be worth a second variant.
    variant_gain: float = 1.12
    #: In instructions. Longer regions gain less from running in step, and are slow to compile.
    largest_written_twice: int = 800
    #: Code after conditional barriers becomes a region of its own if it would be copied more often
    #: than this, and the copies would have more than `most_copied` instructions in all.
    most_tail_copies: int = 2
    most_copied: int = 150
    #: In instructions. LLVM's code generator takes quadratic time over a longer basic block.
    longest_block: int = LONGEST
    #: Output for each worker from which stores go around the caches: well above a core's share.
    nontemporal_bytes: int = 16 << 20
    #: How often a loop that probably is not waiting goes round before it first yields.
    patience: int = 256
    #: The same on SIMD for a loop that polls one cell: about the time that parking it would take.
    spin_patience: int = 32
    #: And for one that sleeps, or polls with atomics, which a vector may do lane by lane.
    lock_patience: int = 2
    #: In instructions. Threads that have waited become a vector again before more code than this.
    longest_as_threads: int = 24
    #: Whether LLVM tidies the back end's code before it is turned into instructions.
    cleans_up: bool = True

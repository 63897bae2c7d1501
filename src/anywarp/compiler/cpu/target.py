"""What a processor's vector unit does well. No other module knows an instruction set."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.ir.llvm import Machine, host_machine
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.processors import BASELINES, FEATURES


@dataclass(frozen=True, slots=True)
class Permute:
    """An intrinsic that picks each lane from its tables. The indices follow the first table."""

    intrinsic: str
    lanes: int
    tables: int
    bits: int = 32  # of a lane
    group: int = 0  # if lanes pick only within runs of this many
    cycles: float = 1

    @property
    def entries(self) -> int:
        """How many of one table each lane can pick from."""
        return self.group or self.lanes

    @property
    def reach(self) -> int:
        return self.entries * self.tables


@dataclass(frozen=True, slots=True)
class Gather:
    """The intrinsics that gather and scatter with 32-bit indices."""

    load: str
    store: str  # empty if there is none
    lanes: int
    has_mask_registers: bool = True  # if not, a mask is a vector of sign bits


@dataclass(frozen=True, slots=True)
class FloatInstruction:
    """A family of masked intrinsics, with a member for each type and size of register."""

    intrinsic: str
    immediates: tuple[int, ...] = ()  # after the operands
    widest_immediates: tuple[int, ...] = ()  # after the mask, for the widest register only


@dataclass(frozen=True, slots=True)
class Costs:
    """Cycles for each of many independent operations, unless called a latency.

    A processor's features do not tell who made it, so each is a round figure between those of
    recent Intel and AMD cores. A vector operation is one on a whole register.
    """

    scalar: float = 0.25
    scalar_load: float = 0.45
    scalar_store: float = 0.7
    vector: float = 0.4
    vector_load: float = 0.5
    vector_store: float = 1
    blend: float = 0.8  # by a mask that is known only at run time
    permute: float = 1  # within one register
    shuffle: float = 2  # from two
    #: For each lane, active or not, of a gather or scatter, or of the scalar code in its place.
    gathered_lane: float = 1.3
    scattered_lane: float = 1.4
    #: For each active lane of a loop over them.
    serial_lane: float = 2.5
    serial_loop: float = 8  # to start one, and to mispredict its end now and then
    #: Factors on a gather along each lane's own row. Its iterations are combined, but short and
    #: uneven rows then run both that loop and the remainder loop.
    combined_load: float = 0.45
    uneven_row_load: float = 1.5
    mask_test: float = 0.75  # at an access, for whether all lanes are on
    #: Added to a vector operation whose operands have no registers.
    spill: float = 0.3
    call: float = 20  # of a library's function, or an atomic that takes a lock
    barrier: float = 2  # for each vector, if its mask is constant
    tabled_barrier: float = 8  # and if it comes from the tables of waiting lanes
    vector_setup: float = 2  # of the work-item loop
    flat_index: float = 3  # to work out a vector's place from its number, or test it at an access
    misprediction: float = 15
    load_latency: float = 5
    gather_latency: float = 50
    window: float = 35  # cycles' worth of instructions that can wait for their operands
    fresh_byte: float = 0.1  # that comes from the last cache or from memory
    leap: float = 40  # for a vector that goes to a new page in each iteration
    streams: float = 48  # of addresses that the processor prefetches along
    row_length: float = 256  # of a typical array whose indices are worked out by division


#: The roundings that a directed intrinsic takes.
DOWNWARDS, UPWARDS, TOWARDS_ZERO = 9, 10, 11


@dataclass(frozen=True, slots=True)
class NarrowArithmetic:
    """The intrinsics for numbers narrower than a word, each by how many words it takes."""

    byte_dots: Mapping[int, str]  # adds four unsigned bytes times signed ones to a word
    pair_dots: Mapping[int, str]  # gives the sum of two products of signed 16-bit integers
    byte_shuffles: Mapping[int, str]  # picks bytes within each 16
    directed_fmas: Mapping[int, str]  # on floats, with the rounding as its last argument
    directed_conversions: Mapping[int, str]  # of integers to floats, likewise
    half_fma: bool  # one instruction does it


@dataclass(frozen=True, slots=True)
class CpuTarget:
    machine: Machine
    register_bits: int
    registers: int = 16
    masked_bits: frozenset[int] = frozenset()  # elements that have masked loads and stores
    free_masks: bool = False  # a masked store costs what a plain one does
    gathers: Mapping[int, Gather] = field(default_factory=dict)  # by the bits of an element
    permutes: tuple[Permute, ...] = ()  # widest first
    lookups: tuple[Permute, ...] = ()  # all that can serve a table, whatever their lanes' bits
    costs: Costs = field(default_factory=Costs)
    #: All that `float_instructions.py` asks for, by its names for them, or none.
    float_instructions: Mapping[str, FloatInstruction] = field(default_factory=dict)
    #: The fewest workers that write faster with non-temporal stores, or 0 for none.
    nontemporal_workers: int = 0
    tuning: Tuning = field(default_factory=Tuning)

    def shuffle_bytes(self, element_bytes: int) -> int:
        """The longest vector in which a shuffle can move such elements anywhere."""
        fitting = (p for p in self.lookups if p.bits <= 8 * element_bytes)
        return max((permute.entries * permute.bits // 8 for permute in fitting), default=16)

    @property
    def narrow(self) -> NarrowArithmetic:
        return _narrow_arithmetic(self.machine)

    @property
    def attributes(self) -> set[str]:
        """For every function that we define."""
        widths = ("prefer-vector-width", "min-legal-vector-width")
        return {"nounwind", '"probe-stack"="inline-asm"'} | {
            f'"{name}"="{self.register_bits}"' for name in widths
        }


_CORES_TO_FILL_THE_BUS = 8
_AVX2_PERMUTE = Permute("x86.avx2.permd", lanes=8, tables=1)
_AVX512_PERMUTE = Permute("x86.avx512.vpermi2var.d.512", lanes=16, tables=2)
_AVX2_LOOKUPS = (_AVX2_PERMUTE, Permute("x86.avx2.pshuf.b", 32, 1, bits=8, group=16, cycles=0.6))
_AVX512_LOOKUPS = (
    *_AVX2_LOOKUPS,
    _AVX512_PERMUTE,
    Permute("x86.avx512.vpermi2var.q.512", lanes=8, tables=2, bits=64),
    Permute("x86.avx512.vpermi2var.hi.512", lanes=32, tables=2, bits=16, cycles=1.5),
)
_VBMI_LOOKUP = Permute("x86.avx512.vpermi2var.qi.512", lanes=64, tables=2, bits=8, cycles=1.5)
_AVX2_GATHERS = {32: Gather("x86.avx2.gather.d.d.256", "", lanes=8, has_mask_registers=False)}
_AVX512_COSTS = Costs(
    vector=0.5,
    vector_load=0.7,
    vector_store=1.2,
    blend=0.5,
    shuffle=1,
    gathered_lane=1.1,
    spill=0.9,
)
_AVX512_GATHERS = {
    32: Gather("x86.avx512.mask.gather.dpi.512", "x86.avx512.mask.scatter.dpi.512", lanes=16),
    64: Gather("x86.avx512.mask.gather.dpq.512", "x86.avx512.mask.scatter.dpq.512", lanes=8),
}
_AVX512_FLOATS = {
    "rsqrt": FloatInstruction("x86.avx512.rsqrt14"),  # to 14 bits
    "scale": FloatInstruction("x86.avx512.mask.scalef", (), (4,)),  # 4: round as usual
    "exponent": FloatInstruction("x86.avx512.mask.getexp", (), (4,)),
    # 12: between 1 and 2, or NaN below zero
    "mantissa": FloatInstruction("x86.avx512.mask.getmant", (12,), (4,)),
}


def needed_features(machine: Machine) -> tuple[str, ...]:
    if not machine.features:
        return BASELINES.get(machine.processor, ())
    return tuple(name for name in FEATURES if f"+{name}" in machine.features.split(","))


def find_target(processor: str | None) -> CpuTarget:
    machine = host_machine()
    if processor and processor != "native":
        if processor not in BASELINES or not machine.triple.startswith("x86_64"):
            raise AnywarpError(
                f"cannot build for the processor '{processor}' on this machine",
                help=f"give `--processor native`, or on x86-64 one of {', '.join(BASELINES)}",
            )
        machine = Machine(machine.triple, processor)
    return replace(_vector_unit(machine), nontemporal_workers=_nontemporal_workers(machine))


def _nontemporal_workers(machine: Machine) -> int:
    """Such stores save traffic, which helps any processor once enough cores fill its memory bus.

    One core gains too where whole lines can be written without being read, as `clzero` does.
    """
    if not machine.triple.startswith("x86_64"):
        return 0
    return 1 if "+clzero" in machine.features.split(",") else _CORES_TO_FILL_THE_BUS


def _vector_unit(machine: Machine) -> CpuTarget:
    features = needed_features(machine)
    if "avx512bw" in features:
        return CpuTarget(
            machine,
            512,
            registers=32,
            masked_bits=frozenset({8, 16, 32, 64}),
            free_masks=True,
            gathers=_AVX512_GATHERS,
            permutes=(_AVX512_PERMUTE, _AVX2_PERMUTE),
            lookups=_AVX512_LOOKUPS + (_VBMI_LOOKUP,) * ("avx512vbmi" in features),
            costs=_AVX512_COSTS,
            float_instructions=_AVX512_FLOATS,
        )
    if "avx2" in features:
        return CpuTarget(
            machine,
            256,
            masked_bits=frozenset({32, 64}),
            gathers=_AVX2_GATHERS,
            permutes=(_AVX2_PERMUTE,),
            lookups=_AVX2_LOOKUPS,
        )
    return CpuTarget(machine, 128)


@cache
def _narrow_arithmetic(machine: Machine) -> NarrowArithmetic:
    features = needed_features(machine)

    def given(*rows: tuple[str, int, str]) -> dict[int, str]:
        return {lanes: f"x86.{name}" for feature, lanes, name in rows if feature in features}

    return NarrowArithmetic(
        given(
            *(("avx512vnni", lanes, f"avx512.vpdpbusd.{32 * lanes}") for lanes in (4, 8, 16)),
            *(("avxvnni", lanes, f"avx512.vpdpbusd.{32 * lanes}") for lanes in (4, 8)),
        ),
        given(
            ("ssse3", 4, "sse2.pmadd.wd"),
            ("avx2", 8, "avx2.pmadd.wd"),
            ("avx512bw", 16, "avx512.pmaddw.d.512"),
        ),
        given(
            ("ssse3", 4, "ssse3.pshuf.b.128"),
            ("avx2", 8, "avx2.pshuf.b"),
            ("avx512bw", 16, "avx512.pshuf.b.512"),
        ),
        given(("avx512bw", 16, "avx512.vfmadd.ps.512")),
        given(("avx512bw", 16, "avx512.sitofp.round.v16f32.v16i32")),
        "avx512fp16" in features,
    )

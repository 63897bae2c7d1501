"""The limits, memory rules and timings of one multiprocessor of each GPU that `--arch` names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from anywarp.support.diagnostics import AnywarpError

_KIB: Final = 1024


class ExecutionUnit(StrEnum):
    """Where an instruction goes."""

    ALU = "alu"
    DOUBLE = "double"
    SPECIAL = "special"
    SHARED = "shared"
    GLOBAL = "global"
    CONSTANT = "constant"


@dataclass(frozen=True, slots=True)
class Pipe:
    latency: int  # cycles until a dependent instruction can issue
    interval: float  # cycles that one warp's instruction, pass or four sectors keep it busy
    is_common: bool = False  # all the schedulers of a multiprocessor share one


@dataclass(frozen=True, slots=True)
class Timing:
    schedulers: int
    issue_interval: int  # cycles between two instructions of one scheduler
    pipes: Mapping[ExecutionUnit, Pipe]


@dataclass(frozen=True, slots=True)
class MemoryRules:
    banks: int = 32  # of four bytes each
    pairs_loads: bool = False  # a wide load takes half the phases if its lanes read in pairs
    load_line: int = 32  # a global load fetches aligned lines of this many bytes
    by_half_warp: bool = False  # lane k must take word k, and one word a pass is broadcast


@dataclass(frozen=True, slots=True, eq=False)
class Architecture:
    name: str
    product: str
    warp_size: int
    most_warps: int  # resident on one multiprocessor
    most_blocks: int
    shared_bytes: int
    shared_per_block: int
    timing: Timing
    memory: MemoryRules = MemoryRules()
    threads_per_block: int = 1024
    registers: int = 65536  # of 32 bits
    registers_per_thread: int = 255
    register_files: int = 4  # a warp's registers lie in one of them
    register_granule: int = 256
    registers_by_block: bool = False  # handed out to whole blocks, for pairs of warps
    shared_granule: int = 128
    shared_reserved: int = 0  # by the driver, in each block
    is_measured: bool = False  # checked against hardware, and not only taken from documents

    @property
    def origin(self) -> str:
        return "checked against hardware" if self.is_measured else "from documents"


def _timing(
    schedulers: int,
    issue_interval: int,
    *,
    alu: tuple[int, float],
    double: tuple[int, float],
    special: tuple[int, float],
    shared: tuple[int, float],
    memory: tuple[int, float],
) -> Timing:
    """Each unit is a latency and an interval."""
    pipes = {
        ExecutionUnit.ALU: Pipe(*alu),
        ExecutionUnit.DOUBLE: Pipe(*double),
        ExecutionUnit.SPECIAL: Pipe(*special),
        ExecutionUnit.SHARED: Pipe(*shared, is_common=True),
        ExecutionUnit.GLOBAL: Pipe(*memory, is_common=True),
        ExecutionUnit.CONSTANT: Pipe(*shared, is_common=True),
    }
    return Timing(schedulers, issue_interval, pipes)


def _since_volta(alu_interval: int, double: tuple[int, float], memory_latency: int) -> Timing:
    return _timing(
        4,
        1,
        alu=(4, alu_interval),
        double=double,
        special=(17, 8),
        shared=(24, 1),
        memory=(memory_latency, 2),
    )


def _nvidia(
    name: str, product: str, warps: int, blocks: int, shared_kib: int, timing: Timing
) -> Architecture:
    return Architecture(
        name,
        product,
        warp_size=32,
        most_warps=warps,
        most_blocks=blocks,
        shared_bytes=shared_kib * _KIB,
        shared_per_block=(shared_kib - 1) * _KIB,
        shared_reserved=_KIB,
        timing=timing,
        memory=MemoryRules(pairs_loads=True),
    )


def _amd(
    name: str, product: str, wave: int, waves: int, vgprs: int, granule: int, lds_kib: int
) -> Architecture:
    """A multiprocessor is four SIMDs: a compute unit, or on RDNA a work-group processor."""
    return Architecture(
        name,
        product,
        warp_size=wave,
        most_warps=4 * waves,
        most_blocks=4 * waves,
        shared_bytes=lds_kib * _KIB,
        shared_per_block=(lds_kib if wave == 64 else 64) * _KIB,
        shared_granule=1,
        timing=_GCN if wave == 64 else _RDNA,
        registers=4 * vgprs * wave,
        registers_per_thread=vgprs if wave == 64 else 256,
        register_granule=granule * wave,
    )


_HOPPER: Final = _since_volta(1, (8, 2), 294)
_GEFORCE: Final = _since_volta(1, (48, 64), 240)
_GCN: Final = _timing(
    4, 4, alu=(4, 4), double=(8, 8), special=(16, 16), shared=(64, 1), memory=(300, 2)
)
_RDNA: Final = _timing(
    4, 1, alu=(5, 1), double=(32, 16), special=(10, 4), shared=(32, 0.5), memory=(220, 1)
)

_G80: Final = Architecture(
    "sm_10",
    "G80",
    warp_size=32,
    most_warps=24,
    most_blocks=8,
    shared_bytes=16 * _KIB,
    shared_per_block=16 * _KIB,
    shared_granule=512,
    # 8 ALUs take 4 cycles for a warp, which leaves every other issue slot to the 2 special units.
    timing=_timing(
        1, 2, alu=(24, 4), double=(24, 4), special=(32, 16), shared=(36, 2), memory=(500, 32)
    ),
    memory=MemoryRules(banks=16, by_half_warp=True),
    threads_per_block=512,
    registers=8192,
    registers_per_thread=124,
    registers_by_block=True,
)
_FERMI: Final = Architecture(
    "sm_20",
    "Fermi",
    warp_size=32,
    most_warps=48,
    most_blocks=8,
    shared_bytes=48 * _KIB,
    shared_per_block=48 * _KIB,
    timing=_timing(
        2, 2, alu=(22, 2), double=(24, 4), special=(40, 16), shared=(50, 2), memory=(400, 4)
    ),
    memory=MemoryRules(load_line=128),
    registers=32768,
    registers_per_thread=64,  # the last always holds zero
    register_files=2,
    register_granule=64,
)

ARCHITECTURES: Final = {
    architecture.name: architecture
    for architecture in (
        _G80,
        _FERMI,
        replace(
            _nvidia("sm_75", "Turing", 32, 16, 64, _since_volta(2, (48, 64), 190)),
            shared_per_block=64 * _KIB,
            shared_reserved=0,
            shared_granule=256,
        ),
        _nvidia("sm_80", "A100", 64, 32, 164, _since_volta(2, (8, 4), 260)),
        _nvidia("sm_86", "Ampere GeForce", 48, 16, 100, _GEFORCE),
        _nvidia("sm_87", "Jetson Orin", 48, 16, 164, _GEFORCE),
        _nvidia("sm_89", "Ada", 48, 24, 100, _GEFORCE),
        replace(_nvidia("sm_90", "H100", 64, 32, 228, _HOPPER), is_measured=True),
        _nvidia("sm_100", "B200", 64, 32, 228, _HOPPER),
        _nvidia("sm_103", "B300", 64, 32, 228, _GEFORCE),
        _nvidia("sm_110", "Jetson Thor", 48, 24, 228, _GEFORCE),
        _nvidia("sm_120", "Blackwell GeForce", 48, 24, 100, _GEFORCE),
        _nvidia("sm_121", "GB10", 48, 24, 100, _GEFORCE),
        _amd("gfx906", "MI50", 64, 10, 256, 4, 64),
        _amd("gfx90a", "MI200", 64, 8, 512, 8, 64),
        _amd("gfx942", "MI300", 64, 8, 512, 8, 64),
        _amd("gfx950", "MI350", 64, 8, 512, 8, 160),
        _amd("gfx1030", "RDNA 2", 32, 16, 1024, 16, 128),
        _amd("gfx1100", "RDNA 3", 32, 16, 1536, 24, 128),
        _amd("gfx1201", "RDNA 4", 32, 16, 1536, 24, 128),
    )
}


def find_architecture(name: str) -> Architecture:
    """The suffixes of `sm_90a` and `sm_100f` choose instructions, and no other hardware."""
    plain = name[:-1] if name.startswith("sm_") and name.endswith(("a", "f")) else name
    if plain not in ARCHITECTURES:
        raise AnywarpError(
            f"unknown architecture '{name}'",
            help=f"the architectures are {', '.join(ARCHITECTURES)}",
        )
    return ARCHITECTURES[plain]

"""How many blocks fit on one multiprocessor at once, and which resource runs out first."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Literal

from anywarp.targets.gpus.architectures import Architecture

Resource = Literal["threads", "blocks", "registers", "shared_memory"]


@dataclass(frozen=True, slots=True)
class Occupancy:
    blocks_per_sm: int
    warps_per_sm: int
    occupancy: float  # of the most warps that can be resident
    limited_by: Resource
    blocks_by_resource: dict[Resource, int]  # what each alone would allow, if the block uses it
    problem: str | None  # why not even one block fits


def occupancy(gpu: Architecture, threads: int, registers: int, shared_bytes: int) -> Occupancy:
    """For a block of `threads`, each with `registers`, that has `shared_bytes` in all."""
    warps = -(-threads // gpu.warp_size)
    allowed: dict[Resource, int] = {
        "threads": gpu.most_warps // warps if threads <= gpu.threads_per_block else 0,
        "blocks": gpu.most_blocks,
    }
    if registers:
        allowed["registers"] = _by_registers(gpu, warps, registers)
    if taken := _round_up(shared_bytes + gpu.shared_reserved, gpu.shared_granule):
        fits = shared_bytes <= gpu.shared_per_block
        allowed["shared_memory"] = gpu.shared_bytes // taken if fits else 0
    limit = min(allowed, key=allowed.__getitem__)
    blocks = allowed[limit]
    problem = None if blocks else _problem(gpu, limit, threads, registers, shared_bytes)
    return Occupancy(
        blocks, blocks * warps, blocks * warps / gpu.most_warps, limit, allowed, problem
    )


def warps_by_block_size(gpu: Architecture, registers: int, shared_bytes: int) -> dict[int, int]:
    sizes = range(gpu.warp_size, gpu.threads_per_block + 1, gpu.warp_size)
    return {size: occupancy(gpu, size, registers, shared_bytes).warps_per_sm for size in sizes}


@cache
def best_block_size(gpu: Architecture, registers: int, shared_bytes: int) -> int:
    """The smallest block that keeps the most warps resident, or 0 if none fits."""
    warps = warps_by_block_size(gpu, registers, shared_bytes)
    best = max(warps, key=warps.__getitem__)
    return best if warps[best] else 0


def _by_registers(gpu: Architecture, warps: int, registers: int) -> int:
    if registers > gpu.registers_per_thread:
        return 0
    per_warp = registers * gpu.warp_size
    if gpu.registers_by_block:
        return gpu.registers // _round_up(per_warp * _round_up(warps, 2), gpu.register_granule)
    per_file = gpu.registers // gpu.register_files // _round_up(per_warp, gpu.register_granule)
    return per_file * gpu.register_files // warps


def _problem(
    gpu: Architecture, limit: Resource, threads: int, registers: int, shared_bytes: int
) -> str:
    if limit == "threads":
        return f"a block has {threads:,} threads, and the limit is {gpu.threads_per_block:,}"
    if limit == "shared_memory":
        return (
            f"a block has {shared_bytes:,} bytes of shared memory, "
            f"and the limit is {gpu.shared_per_block:,}"
        )
    if registers > gpu.registers_per_thread:
        return f"a thread has {registers:,} registers, and the limit is {gpu.registers_per_thread}"
    counts = range(1, gpu.most_warps + 1)
    room = gpu.warp_size * max(n for n in counts if _by_registers(gpu, n, registers))
    return (
        f"a block has {threads:,} threads, and at {registers} registers each the "
        f"{gpu.registers:,} registers have room for {room:,}"
    )


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit

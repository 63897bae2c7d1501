"""The arguments and the shape of each kernel in opencl/, as its twin in cuda/ has them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

BLOCK = 256
TIMED_LAUNCHES = 5

f32, i32 = np.float32, np.int32


def hashed(n, seed):
    """The first n elements of input stream `seed`, as in cuda/harness.h."""
    x = np.arange(n, dtype=np.uint32) + np.uint32(seed << 28)
    for _ in range(3):
        x ^= x >> 15
        x *= np.uint32(0x9E3779B1)
    return x


def unit(n, seed):
    """The same, as floats in [0, 1)."""
    return (hashed(n, seed) >> 8).astype(f32) / f32(1 << 24)


def ceil_div(a, b):
    return -(-a // b)


@dataclass
class Launch:
    args: list  # the kernel's arguments; the first is its output
    grid: tuple | Callable  # in blocks; a function of the warp size if it depends on that
    block: tuple = (BLOCK,)
    uses_warps: bool = False
    second_stage: bool = False  # has warp functions under `if (warp == 0)`
    accumulates: bool = False  # the output is zeroed before each launch
    weight_offset: float = -0.5  # the checksum is sum(out * (unit + weight_offset))

    @cached_property
    def weights(self):
        return unit(self.args[0].size, 15).astype(np.float64) + self.weight_offset

    def blocks(self, warp):
        return self.grid(warp) if callable(self.grid) else self.grid

    def checksum(self, out):
        return float((out * self.weights).sum())


def triad():
    n = 40_000_003
    return Launch([np.zeros(n, f32), unit(n, 0), unit(n, 1), f32(3), i32(n)], (ceil_div(n, BLOCK),))


def matmul():
    n = 960
    args = [np.zeros(n * n, f32), unit(n * n, 0) - 0.5, unit(n * n, 1) - 0.5, i32(n)]
    return Launch(args, (n // 16, n // 16), (16, 16))


def transpose():
    w, h = 4800, 4000
    args = [np.zeros(w * h, f32), unit(w * h, 0), i32(w), i32(h)]
    return Launch(args, (w // 32, h // 32), (32, 8))


def nbody():
    n = 8192
    return Launch([np.zeros(3 * n, f32), unit(4 * n, 0), i32(n)], (n // BLOCK,))


def mandelbrot():
    w, h = 1536, 1280
    args = [np.zeros(w * h, i32), i32(w), i32(h), f32(3 / w), i32(256)]
    return Launch(args, (ceil_div(w, 16), ceil_div(h, 16)), (16, 16), weight_offset=0.5)


def histogram():
    n = 32_000_000
    data = ((hashed(n, 0) >> 24) * (hashed(n, 1) >> 24) // 255).astype(np.uint8)
    return Launch([np.zeros(256, np.uint32), data, i32(n)], (1000,), accumulates=True)


def reduce():
    n, blocks = 64_000_000, 1000
    args = [np.zeros(blocks, f32), unit(n, 0) - 0.5, i32(n)]
    return Launch(args, (blocks,), uses_warps=True, second_stage=True)


def softmax():
    rows, cols = 32768, 512
    args = [np.zeros(rows * cols, f32), 8 * unit(rows * cols, 0) - 4, i32(rows), i32(cols)]
    return Launch(args, lambda warp: (rows * warp // BLOCK,), uses_warps=True)


def stencil():
    w, h = 4001, 3000
    args = [np.zeros(w * h, f32), unit(w * h, 0), i32(w), i32(h)]
    return Launch(args, (ceil_div(w, 32), ceil_div(h, 8)), (32, 8), weight_offset=0.5)


def options():
    n = 4_000_000
    args = [np.zeros(n, f32), unit(n, 0), unit(n, 1), i32(n)]
    return Launch(args, (ceil_div(n, BLOCK),), weight_offset=0.5)


def scan():
    n = 8_192_000
    args = [np.zeros(n, i32), (hashed(n, 0) >> 24).astype(i32)]
    return Launch(args, (n // BLOCK,), weight_offset=0.5)


def spmv():
    rows = 262144
    starts = np.concatenate([[0], np.cumsum(8 + (hashed(rows, 0) >> 28))]).astype(i32)
    count = int(starts[-1])
    columns = (hashed(count, 2) >> 14).astype(i32)
    args = [np.zeros(rows, f32), starts, columns, unit(count, 3), unit(rows, 1)]
    return Launch(args, (rows // BLOCK,), weight_offset=0.5)


BENCHMARKS = {
    launch.__name__: launch
    for launch in (
        *(triad, matmul, transpose, nbody, mandelbrot, histogram, reduce, softmax),
        *(stencil, options, scan, spmv),
    )
}

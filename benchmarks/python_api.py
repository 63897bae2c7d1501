"""Time the Python API: a launch against PyOpenCL's on PoCL, and a cached load against a cold one.

Each figure comes from a process of its own, which is this script with the name of what to time.
"""

import os
import statistics
import subprocess
import sys
import time

import numpy as np

CUDA = """
__global__ void add(float* out, const float* in, float by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + by;
}
"""
OPENCL = """
kernel void add(global float* out, global const float* in, float by, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] + by;
}
"""
THREADS = 64
LAUNCHES = 2000
REPEATS = 5


def seconds_of(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def microseconds_a_launch(launch) -> float:
    def batch():
        for _ in range(LAUNCHES):
            launch()

    return 1e6 * min(seconds_of(batch) for _ in range(REPEATS)) / LAUNCHES


def launch_anywarp() -> float:
    import anywarp

    module = anywarp.Module(CUDA)
    out, given = np.zeros(THREADS, np.float32), np.ones(THREADS, np.float32)
    result = microseconds_a_launch(lambda: module["add"][1, THREADS](out, given, 1.0, THREADS))
    assert (out == 2).all()
    return result


def launch_pocl() -> float:
    """At its best: the buffers are made once, and the scalars' types are declared."""
    import pyopencl as cl

    platform = next(p for p in cl.get_platforms() if "Portable" in p.name)
    context = cl.Context(platform.get_devices()[:1])
    queue, kernel = cl.CommandQueue(context), cl.Kernel(cl.Program(context, OPENCL).build(), "add")
    kernel.set_scalar_arg_dtypes([None, None, np.float32, np.int32])
    arrays = np.zeros(THREADS, np.float32), np.ones(THREADS, np.float32)
    out, given = (cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=a) for a in arrays)
    size = (THREADS,)
    return microseconds_a_launch(lambda: kernel(queue, size, size, out, given, 1.0, THREADS).wait())


def load_first(nonce: str) -> float:
    """The process's first module, with the import of anywarp."""
    return 1e3 * seconds_of(lambda: __import__("anywarp").Module(f"{CUDA}// {nonce}"))


def load_later(nonce: str) -> float:
    import anywarp

    anywarp.Module(CUDA)
    return load_first(nonce)


def apart(function, *arguments: str, python=sys.executable) -> float:
    return float(subprocess.check_output([python, __file__, function.__name__, *arguments]))


def main() -> None:
    from bench import install_peers

    ours, theirs = apart(launch_anywarp), apart(launch_pocl, python=install_peers())
    print(f"launch: {ours:.1f} us, and {theirs:.1f} us on PoCL: {ours / theirs:.2f} of its time")
    for load in (load_later, load_first):
        nonces = [os.urandom(8).hex() for _ in range(3)]
        cold, cached = (statistics.median(apart(load, n) for n in nonces) for _ in range(2))
        print(f"{load.__name__}: {cached:.1f} ms cached, {cold:.0f} ms cold: {cached / cold:.3f}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(globals()[sys.argv[1]](*sys.argv[2:]))
    else:
        main()

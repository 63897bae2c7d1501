"""Run random kernels on the SIMD executor and on the threads executor, and compare.

Each batch is built in a configuration of its own, unless options fix that. A kernel on which the
two disagree, or that never ends, is shrunk and saved as a program.
"""

import argparse
import copy
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import fields
from functools import partial
from pathlib import Path

import branches
from accesses import AccessWriter
from arithmetic_loops import LoopWriter
from configurations import LANES, OPTIMIZATIONS, VARIANTS, Configuration, processors
from executors import compare
from indices import IndexWriter
from kernels import BlockWriter, KernelWriter
from math_calls import MathWriter
from matrices import MatrixWriter
from narrow import NarrowWriter
from programs import program
from reconvergence import ReconvergenceWriter
from waits import WaitWriter

KINDS = {
    "general": KernelWriter,
    "block": BlockWriter,
    "indices": IndexWriter,
    "waits": WaitWriter,
    "reconvergence": ReconvergenceWriter,
    "narrow": NarrowWriter,
    "matrices": MatrixWriter,
    "accesses": AccessWriter,
    "math": MathWriter,
    "loops": LoopWriter,
}
_MIXTURE = ["general"] * 5 + [kind for kind in KINDS if kind not in ("general", "block")]
_FOR_VARIANTS = ["general"] * 2 + ["block"] * 4 + ["indices", "waits", "narrow", "accesses"]


def make_kernels(batch, size, short=False, kind=None, mixture=_MIXTURE):
    seeds = range(batch * size, (batch + 1) * size)
    writers = {seed: KINDS[kind or mixture[seed % len(mixture)]](seed, short) for seed in seeds}
    return {f"kernel{seed}": (writer, writer.kernel()) for seed, writer in writers.items()}


def smaller(statements):
    """Copies of `statements` that each lack one statement, the largest cuts first."""
    for position in range(len(statements)):
        yield statements[:position] + statements[position + 1 :]
    for position, statement in enumerate(statements):
        for part in ("body", "other"):
            for inner in smaller(getattr(statement, part) or []):
                changed = copy.copy(statement)
                setattr(changed, part, inner)
                yield [*statements[:position], changed, *statements[position + 1 :]]


def shrink(name, writer, statements, configuration):
    while True:
        for candidate in smaller(statements):
            if compare({name: (writer, candidate)}, configuration).wrong:
                statements = candidate
                break
        else:
            return statements


def culprits(kernels, configuration, outcome):
    """Yield the kernels that fail alone. A crash condemns a whole batch, which is then halved."""
    if len(kernels) == 1 and outcome.wrong:
        yield outcome.wrong[0], outcome.reason
        return
    half = (len(outcome.wrong) + 1) // 2
    for names in filter(None, (outcome.wrong[:half], outcome.wrong[half:])):
        part = {name: kernels[name] for name in names}
        yield from culprits(part, configuration, compare(part, configuration))


def run_batch(chosen, batch):
    given = {field.name: getattr(chosen, field.name, None) for field in fields(Configuration)}
    configuration = Configuration.of_batch(
        batch, {name: v for name, v in given.items() if v is not None}
    )
    mixture = _MIXTURE if configuration.variant == "auto" else _FOR_VARIANTS
    kernels = make_kernels(batch, chosen.size, chosen.short, chosen.kind, mixture)
    is_traced = chosen.trace and (batch - chosen.first) % chosen.trace == 0
    outcome = compare(
        kernels,
        configuration,
        partial(branches.tracing, chosen.folder) if is_traced else nullcontext,
    )
    counts = Counter(kernels=len(kernels), simd=outcome.on_simd)
    if not outcome.wrong:
        return counts
    print(f"batch {batch} fails as {configuration}: {outcome.reason[-600:]}", flush=True)
    found = [] if chosen.stop else list(culprits(kernels, configuration, outcome))
    for name, reason in found:
        writer, statements = kernels[name]
        if not chosen.no_shrink:
            statements = shrink(name, writer, statements, configuration)
        path = chosen.folder / f"{name}.cu"
        path.write_text(f"// {configuration}\n" + program({name: (writer, statements)}))
        print(f"{path}: {reason[-600:]}", flush=True)
    return counts + Counter(failures=len(found) or 1)


def positive(text):
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--first", type=int, default=0, help="the first batch")
    add("--batches", type=positive, default=100)
    add("--size", type=positive, default=40, help="how many kernels a batch has")
    add("--short", action="store_true", help="one or two statements a kernel")
    add("--kind", choices=KINDS, help="only these kernels, and not a mixture")
    add("--jobs", type=positive, default=1, help="how many batches run at once")
    add("--trace", type=positive, metavar="N", help="report the branches that every Nth reaches")
    add("--folder", type=Path, default=Path("build/fuzz"), help="for wrong kernels and branches")
    add("--no-shrink", action="store_true", help="save wrong kernels whole")
    add("--stop", action="store_true", help="at the first wrong batch, unexamined")
    add = parser.add_argument_group("parts of the configuration").add_argument
    add("--processor", choices=processors())
    add("--variant", choices=["auto", *VARIANTS])
    add("--lanes", type=int, choices=LANES)
    add("--without", nargs="*", choices=OPTIMIZATIONS, help="the optimizations to leave out")
    add("--thresholds", choices=("usual", "low", "high"))
    add("--build", choices=("optimized", "debug", "profiled"))
    return parser.parse_args()


def main():
    chosen, counts = parse_arguments(), Counter()
    chosen.folder.mkdir(parents=True, exist_ok=True)
    batches = range(chosen.first, chosen.first + chosen.batches)
    with ProcessPoolExecutor(chosen.jobs) as pool:
        each = pool.map if chosen.jobs > 1 else map
        for found in each(partial(run_batch, chosen), batches):
            counts += found
            if chosen.stop and counts["failures"]:
                pool.shutdown(cancel_futures=True)
                break
    print(f"{counts['kernels']} kernels, {counts['simd']} on SIMD, {counts['failures']} failures")
    if chosen.trace:
        print(branches.report(chosen.folder))
    return 1 if counts["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())

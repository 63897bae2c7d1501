"""Run random kernels on the SIMD executor and on the threads executor, and compare.

A kernel on which they disagree is shrunk and saved as a program of its own.
"""

import argparse
import copy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from indices import IndexWriter
from kernels import KernelWriter
from programs import program

MODES = [
    ["--device", f"cpu{hardware}", "--warp-size", str(width)]
    for hardware in (32, 64, 16, 8)
    for width in (64, 32, 16, 8)
    if width <= hardware
]


def make_kernels(batch, size, short=False, kind=KernelWriter):
    seeds = range(batch * size, (batch + 1) * size)
    writers = {f"kernel{seed}": kind(seed, short) for seed in seeds}
    return {name: (writer, writer.kernel()) for name, writer in writers.items()}


def run(kernels, flags):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "fuzz.cu")
        source.write_text(program(kernels))
        command = [sys.executable, "-m", "anywarp", "run", source, "-w", "-v", *flags]
        try:
            return subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        except subprocess.TimeoutExpired as error:
            return subprocess.CompletedProcess(command, 1, "", str(error))


def compare(kernels, flags, counts=None):
    """The kernels that went wrong, and what the compiler said."""
    oracle, tested = run(kernels, [*flags, "--executor", "threads"]), run(kernels, flags)
    if counts is not None:
        counts.update(kernels=len(kernels), simd=tested.stderr.count(": simd"))
    if oracle.returncode or tested.returncode:
        return list(kernels), oracle.stderr + tested.stderr
    pairs = zip(oracle.stdout.splitlines(), tested.stdout.splitlines(), strict=True)
    wrong = [a.split()[0] for a, b in pairs if a != b or not a.endswith("cudaSuccess")]
    return list(dict.fromkeys(wrong)), oracle.stderr + tested.stderr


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


def shrink(name, writer, statements, flags):
    while True:
        for candidate in smaller(statements):
            if compare({name: (writer, candidate)}, flags)[0]:
                statements = candidate
                break
        else:
            return statements


def positive(text):
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--first", type=int, default=0, help="the first batch")
    add("--batches", type=positive, default=100, help="each takes the next of ten modes")
    add("--size", type=positive, default=32, help="how many kernels a batch has")
    add("--short", action="store_true", help="one or two statements a kernel")
    add("--indices", action="store_true", help="kernels that work on indices")
    add("--failures", type=Path, default=Path("build/fuzz"), help="where wrong kernels are saved")
    add("--no-shrink", action="store_true", help="save them whole")
    add("--stop", action="store_true", help="at the first wrong batch, unexamined")
    add("flags", nargs="*", help="for the compiler, after `--`")
    return parser.parse_args()


def main():
    chosen = parse_arguments()
    counts, kind = Counter(), IndexWriter if chosen.indices else KernelWriter
    for batch in range(chosen.first, chosen.first + chosen.batches):
        kernels = make_kernels(batch, chosen.size, chosen.short, kind)
        flags = [*MODES[batch % len(MODES)], *chosen.flags]
        suspects, messages = compare(kernels, flags, counts)
        if suspects and chosen.stop:
            sys.stderr.writelines(line for line in messages.splitlines(True) if "error" in line)
            counts["failures"] += len(suspects)
            break
        for name in suspects:
            wrong, messages = compare({name: kernels[name]}, flags)
            if not wrong:  # it only shared a program with the culprit
                continue
            counts["failures"] += 1
            writer, statements = kernels[name]
            if not chosen.no_shrink:
                statements = shrink(name, writer, statements, flags)
            chosen.failures.mkdir(parents=True, exist_ok=True)
            path = chosen.failures / f"{name}.cu"
            path.write_text(f"// {' '.join(flags)}\n" + program({name: (writer, statements)}))
            print(f"{path}: fails with {' '.join(flags)}\n{messages[-600:]}", flush=True)
    print(f"{counts['kernels']} kernels, {counts['simd']} on SIMD, {counts['failures']} failures")
    return 1 if counts["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())

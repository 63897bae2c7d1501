"""Plant faults in the CPU back end, one at a time, and see that the fuzzer catches each."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "src" / "anywarp"

#: What goes wrong: the file, the right code and the wrong code.
FAULTS = {
    "a join overwrites the lanes that came earlier": (
        "compiler/cpu/simd/linearize.py",
        "builder.store(builder.blend(written, part, old), place)",
        "builder.store(part, place)",
    ),
    "a narrow index is taken never to wrap": (
        "compiler/cpu/simd/widening.py",
        "holds = builder.both(holds, fits)",
        "pass",
    ),
    "a contiguous store ignores the mask": (
        "compiler/cpu/simd/access.py",
        'self._masked("store", VOID, [values[0], start, mask], [type, PTR])',
        "builder.store(values[0], start, align=1)",
    ),
    "a window is read across the end of a page": (
        "compiler/cpu/simd/windows.py",
        "whole = builder.all(mask)",
        "whole = TRUE",
    ),
    "a guessed pattern of lanes is not tested": (
        "compiler/cpu/simd/windows.py",
        'holds = builder.all(builder.compare("eq", actual, expected))',
        "holds = TRUE",
    ),
    "a table is read across the end of a page": (
        "compiler/cpu/simd/table_lookups.py",
        "if not transfer.has_slack:",
        "if False:",
    ),
    "idle lanes vote in a ballot": (
        "compiler/cpu/simd/collectives.py",
        'yes = builder.both(taking, builder.compare("ne", self._lanes.vector(vote), 0))',
        'yes = builder.compare("ne", self._lanes.vector(vote), 0)',
    ),
    "a block stays in step after some threads have left": (
        "compiler/cpu/simd/uniform_barriers.py",
        "return not (suspensions and diverges)",
        "return True",
    ),
    "an atomic in a vector of one lane runs eight times": (
        "compiler/cpu/simd/widening.py",
        "copies = min(_UNROLLED, builder.lanes)",
        "copies = _UNROLLED",
    ),
    "a loop that tries one lock after another is taken never to wait": (
        "compiler/analysis/spin_loops.py",
        "        if not reads:",
        '        if all(r.op == "cmpxchg" and not self._is_invariant(r.address) for r in reads):',
    ),
    "what passes through memory is taken not to decide a loop": (
        "compiler/analysis/spin_loops.py",
        "slicer.slice(self._loop, self._writers, counted)",
        "slicer.slice(self._loop, lambda _: [], counted)",
    ),
    "a guard never fails": (
        "compiler/cpu/simd/parking.py",
        "self._fails(inst, groups) if operation(inst) is GUARD else TRUE",
        "FALSE if operation(inst) is GUARD else TRUE",
    ),
    "a side exit forgets the lanes that wait at a join": (
        "compiler/cpu/simd/linearize.py",
        'builder.binary("and", self._masks[node], builder.invert(accounted))',
        "nobody",
    ),
    "part of a warp is resumed as a vector that needs all of it": (
        "compiler/cpu/simd/scalar_regions.py",
        "needs_whole_warp=any(",
        "needs_whole_warp=False and any(",
    ),
    "a thread that backs off yields only at the end of its loop": (
        "compiler/cpu/threads/lowering.py",
        "for write in wait.attempts} | ends",
        "for write in ()} | ends",
    ),
}


def is_caught(copy, file, right, wrong, batches):
    text = (PACKAGE / file).read_text()
    (copy / file).write_text(text.replace(right, wrong))
    fuzzer = [sys.executable, Path(__file__).with_name("differential.py"), "--stop"]
    done = subprocess.run(
        [*fuzzer, f"--batches={batches}", "--size=16", "--short"],
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    (copy / file).write_text(text)
    return " 0 failures" not in done.stdout, done.stdout.splitlines()[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=200, help="after which a fault has escaped")
    parser.add_argument(
        "words", nargs="?", default="", help="only the faults whose names have these"
    )
    chosen, escaped = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(PACKAGE, Path(folder, "anywarp"))
        for name, fault in FAULTS.items():
            if chosen.words not in name:
                continue
            caught, counts = is_caught(copy, *fault, chosen.batches)
            print(f"{'caught' if caught else 'ESCAPED'}: {name} ({counts})", flush=True)
            escaped += not caught
    return 1 if escaped else 0


if __name__ == "__main__":
    sys.exit(main())

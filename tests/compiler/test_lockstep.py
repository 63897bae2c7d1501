"""What the SIMD executor makes of a kernel. Each file in `lockstep/` checks one behaviour."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.target import find_target
from anywarp.compiler.image.unit_code import run_cpu_passes
from anywarp.compiler.lowering import promote_locals
from anywarp.compiler.options import ImageOptions
from anywarp.compiler.units import DeviceFile

CASES = sorted(Path(__file__).with_name("lockstep").glob("*.ll"))
PRELUDE = """
target triple = "nvptx64-nvidia-cuda"
@threadIdx = external addrspace(1) global [3 x i32]
declare i32 @anywarp.barrier(i32, i32, i32, i32)
declare i32 @anywarp.warp.lane(i32)
declare i32 @anywarp.warp.permute(i32, i32, i64, i32, i32)
"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_vector_code(case):
    text = case.read_text()
    setting = dict(re.findall(r"; (hardware|warp|processor|nontemporal): (\S+)", text))
    options = ImageOptions(int(setting.get("hardware", 32)), int(setting.get("warp", 32)), "simd")
    target = find_target(setting.get("processor", "x86-64-v4"))
    tuning = replace(target.tuning, variants=(Variant(target.register_bits // 16),))
    target = replace(target, nontemporal_workers=int("nontemporal" in setting), tuning=tuning)
    unit = DeviceFile(promote_locals(PRELUDE + text), options.warp_size).unit(0)
    code = str(run_cpu_passes(unit, replace(options, verify=True), target, "anywarp_unit").llvm)
    command = [sys.executable, "-m", "filecheck", case]
    checked = subprocess.run(command, input=code, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout + checked.stderr + code

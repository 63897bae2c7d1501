"""From optimised IR to the ELF file that HIP loads.

clang generates the code, in a process of its own: LLVM ends the process when a kernel does not fit.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError, Location
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.process import run_tool
from anywarp.targets.devices import Device

#: ROCm reads version 5 from 5.3 on. LLVM's default needs 6.3.
_VERSION: Final = 5
_COMPLAINT: Final = re.compile(r"(?:error|LLVM ERROR): (?:error in backend: |<unknown>:0:0: )?(.*)")
_TOO_LARGE: Final = re.compile(r"(stack frame size|local memory) \((\d+)\) exceeds limit \((\d+)\)")


def clang_for(device: Device) -> list[str]:
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={device.name}", "-nogpulib"]
    common = ["--no-default-config", "-fno-crash-diagnostics", "-w", "-O2", "-c"]
    return [find_toolchain().clang, *common, *target, f"-mcode-object-version={_VERSION}"]


def make_code_object(text: str, device: Device, places: Mapping[str, Location | None]) -> bytes:
    """`places` says where each function of `text` is in the source."""
    generate = [*clang_for(device), "-Xclang", "-disable-llvm-passes", "code.ll", "-o", "code.o"]
    link = [find_toolchain().lld, "-shared", "--no-undefined", "code.o", "-o", "code.so"]
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        Path(folder, "code.ll").write_text(text, encoding="utf-8")
        for command in (generate, link):
            if not (outcome := run_tool(command, cwd=Path(folder))).ok:
                raise _explain(outcome.output, device, places)
        return Path(folder, "code.so").read_bytes()


def _explain(output: str, device: Device, places: Mapping[str, Location | None]) -> AnywarpError:
    place = next((places[word] for word in re.findall(r"\w+", output) if word in places), None)
    if found := _TOO_LARGE.search(output):
        what = "shared memory" if found[1] == "local memory" else "local arrays in each thread"
        return AnywarpError(
            f"this needs {found[2]} bytes of {what}, and {device.name} has {found[3]}",
            place,
            "keep the data in global memory",
        )
    reason = found[1] if (found := _COMPLAINT.search(output)) else output.strip()
    return AnywarpError(
        f"LLVM cannot compile this code for {device.name}: {reason}",
        place,
        f"write it without the construct that is named, or leave {device.name} out of the targets",
    )

"""Run a program or a command with a tool, such as the checker, loaded into it."""

from __future__ import annotations

import errno
import math
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Final

from anywarp.driver.build import build_program
from anywarp.driver.options import BuildOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.parallel import gather
from anywarp.support.paths import NATIVE_DIR
from anywarp.support.toolchain import find_toolchain
from anywarp.targets.devices import Device
from anywarp.tools.sanitize.library import tool_library
from anywarp.tools.sanitize.replay import Replay
from anywarp.tools.sanitize.sites import FileNames
from anywarp.tools.sanitize.trace import Process, read_process


@dataclass(frozen=True, slots=True)
class Tool:
    sources: Path
    build_option: str  # the field of `CompileOptions` that builds its hooks in


CHECKER: Final = Tool(NATIVE_DIR / "sanitizer", "checks")


@dataclass(frozen=True, slots=True)
class Job:
    """What to run: `files` built with `options`, or without files a command of the user's."""

    files: Sequence[str]
    options: BuildOptions
    arguments: Sequence[str]
    timeout: float
    kernels: str | None = None  # only launches of kernels whose names match are checked
    most_launches: int = 0  # of each kernel; 0 is no limit
    output_to_stderr: bool = False
    is_unattended: bool = False  # a library call: stdin, stdout and signals are not the job's
    #: The devices that build other files, or with other options.
    ports: Mapping[Device, tuple[Sequence[str], BuildOptions]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Run:
    device: Device
    status: int | None  # negative for a signal, and None if it ran out of time
    processes: list[Process]  # those that used CUDA, in the order in which they started

    @property
    def warp_sizes(self) -> set[int]:
        return {size for process in self.processes for size in process.warp_sizes}

    @property
    def warp_size(self) -> int:
        """The one that reports name it by."""
        return max(self.warp_sizes, default=self.device.width)


class Runner:
    def __init__(self, job: Job, devices: Sequence[Device], folder: Path, tool: Tool) -> None:
        self.job, self._folder, self._tool = job, folder, tool
        self._devices = tuple(devices)
        ported = (file for files, _ in job.ports.values() for file in files)
        self._names = FileNames([*job.files, *ported])
        self._replay = (
            Replay(folder / "input") if len(devices) > 1 and not job.is_unattended else None
        )
        self._run_count = 0
        warnings: dict[str, None] = {}
        builds = [partial(self._build, device, warnings) for device in devices if job.files]
        library = partial(tool_library, tool.sources, find_toolchain())
        (folder / "tool.so").write_bytes(gather([*builds, library])[-1])
        sys.stderr.writelines(warnings)

    def run(self, device: Device, *, quiet: bool = False, **settings: int) -> Run:
        """`settings` are those of `native/sanitizer/settings.h`."""
        status, traces = self.record(device, quiet, settings)
        return Run(device, status, [read_process(path, self._names) for path in traces])

    def record(
        self, device: Device, quiet: bool, settings: Mapping[str, object]
    ) -> tuple[int | None, list[Path]]:
        """The exit status, as in `Run`, and the file of events that each process wrote."""
        self._run_count += 1
        folder = self._folder / f"run-{self._run_count}"
        folder.mkdir()
        (folder / "intact").touch()
        status = self._execute(device, self._environment(device, folder, settings), quiet)
        for failure in folder.glob("error-*"):
            raise _no_room(int(failure.name.removeprefix("error-")))
        return status, sorted(folder.glob("*.events"))

    def _build(self, device: Device, warnings: dict[str, None]) -> bytes:
        files, options = deepcopy(self.job.ports.get(device, (self.job.files, self.job.options)))
        options.compile.targets, options.compile.all_targets = (device,), self._devices
        setattr(options.compile, self._tool.build_option, True)
        options.link.runs_at_once = True
        executable = build_program(files, options, warnings.setdefault).executable
        (self._folder / device.name).write_bytes(executable)
        (self._folder / device.name).chmod(0o700)
        return executable

    def _environment(
        self, device: Device, folder: Path, settings: Mapping[str, object]
    ) -> dict[str, str]:
        trace = {"folder": folder, "launches": self.job.most_launches, **settings}
        trace |= {"kernels": self.job.kernels} if self.job.kernels else {}
        return {
            **os.environ,
            "ANYWARP_DEVICE": device.name,
            "ANYWARP_PYTHON": sys.executable,
            "ANYWARP_OBSERVER": str(self._folder / "tool.so"),
            **{f"ANYWARP_TRACE_{name.upper()}": str(value) for name, value in trace.items()},
        }

    def _execute(self, device: Device, environment: dict[str, str], quiet: bool) -> int | None:
        job = self.job
        # Programs look for their data beside argv[0], so it is where a Makefile would put them.
        name = [os.path.join(".", os.path.splitext(job.files[0])[0])] if job.files else []
        usual = subprocess.DEVNULL if job.is_unattended else None
        output = subprocess.DEVNULL if quiet else 2 if job.output_to_stderr else usual
        sys.stdout.flush()
        sys.stderr.flush()
        with self._replay.input() if self._replay else nullcontext(usual) as standard_input:
            try:
                process = subprocess.Popen(
                    [*name, *job.arguments],
                    executable=self._folder / device.name if job.files else None,
                    env=environment,
                    stdin=standard_input,
                    stdout=output,
                    stderr=subprocess.DEVNULL if quiet else None,
                    start_new_session=True,
                )
            except OSError as error:
                what = "the program" if job.files else f"'{job.arguments[0]}'"
                raise AnywarpError(f"cannot start {what}: {error.strerror}") from error
            try:
                return process.wait(job.timeout if job.timeout < math.inf else None)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.wait()


@contextmanager
def open_runner(job: Job, devices: Sequence[Device], tool: Tool = CHECKER) -> Iterator[Runner]:
    """The programs and their traces last as long as this context, even if we are told to stop."""
    try:
        with (
            nullcontext() if job.is_unattended else _exit_when_told(),
            tempfile.TemporaryDirectory(prefix="anywarp-", ignore_cleanup_errors=True) as folder,
        ):
            yield Runner(job, devices, Path(folder).absolute(), tool)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise _no_room(error.errno) from error


@contextmanager
def _exit_when_told() -> Iterator[None]:
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _no_room(cause: int) -> AnywarpError:
    return AnywarpError(
        f"cannot write the trace in {tempfile.gettempdir()}: {os.strerror(cause)}",
        help="set TMPDIR to a folder with more room",
    )

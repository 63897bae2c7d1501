"""Learn a build step's inputs by watching which files its tools open, and which they seek in vain.

A dependency file leaves out response files, `.incbin`, the members of thin archives, and every
search that failed. A trace needs no rule for any of them.
"""

from __future__ import annotations

import fcntl
import os
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final

from anywarp.support import outputs
from anywarp.support.cache import inputs, store
from anywarp.support.memory_files import memory_file
from anywarp.support.toolchain import Toolchain, interposer
from anywarp.support.toolchain.process import Outcome, run_tool

#: These describe the machine, which is in every key.
_NO_INPUTS: Final = ("/proc/cpuinfo", "/proc/self/exe", "/sys/", os.devnull, "/dev/urandom")

_libraries: dict[str, int | None] = {}  # for each clang, the descriptor of its interposer
_lock: Final = threading.Lock()


class FileTrace:
    """What the tools of one step have touched since it began. Threads may share it."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.sought: set[str] = set()  # whether or not they were found
        self._written: set[str] = set()
        self._is_repeatable = True
        self._started = time.time_ns()

    def run(
        self, command: Sequence[str | Path], toolchain: Toolchain, cwd: Path | None = None
    ) -> Outcome:
        if (library := _interposer(toolchain)) is None:
            self._is_repeatable = False
            return run_tool(command, cwd)
        return self._run_with(library, command, cwd)

    def inputs(self, scratch: str | Path, also_read: Iterable[str] = ()) -> inputs.Inputs | None:
        """None if the step must run again in any case: it read the date, or wrote another file."""

        def outside(paths: Iterable[str]) -> set[str]:
            return {path for path in paths if not path.startswith((f"{scratch}/", *_NO_INPUTS))}

        if not self._is_repeatable or any(map(os.path.exists, outside(self._written))):
            return None
        read = outside([*self.read, *also_read]) - self._written
        return inputs.record(read, outside(self.sought) - self._written, self._started)

    def _run_with(self, library: int, command: Sequence[str | Path], cwd: Path | None) -> Outcome:
        with open(_inheritable_file(), "rb") as log:
            fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)
            variables = {
                "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} /proc/self/fd/{library}",
                interposer.LOG_VARIABLE: str(log.fileno()),
            }
            outcome = run_tool(command, cwd, variables, (library, log.fileno()))
            log.seek(0)
            records = set(os.fsdecode(log.read()).split("\0")[:-1])
        if not records:
            self._is_repeatable = False
        for record in records:
            function, flags, path = record.split(" ", 2)
            self._note(function, int(flags), os.path.join(cwd or "", path))
        return outcome

    def _note(self, function: str, flags: int, path: str) -> None:
        is_open = function in interposer.OPENS
        if function in interposer.CLOCKS:
            self._is_repeatable = False
        elif function in interposer.RENAMES or (is_open and flags & os.O_ACCMODE != os.O_RDONLY):
            self._written.add(path)
        elif is_open and os.path.exists(path) and not os.path.isdir(path):
            self.read.add(path)
            outputs.protect([path])
        elif path:
            self.sought.add(path)


def can_trace(toolchain: Toolchain) -> bool:
    """A clang that is linked statically cannot be watched."""
    return _interposer(toolchain) is not None


def _interposer(toolchain: Toolchain) -> int | None:
    with _lock:
        if toolchain.clang not in _libraries:
            _libraries[toolchain.clang] = _load(toolchain)
        return _libraries[toolchain.clang]


def _load(toolchain: Toolchain) -> int | None:
    ir = interposer.interposer_ir()
    key = store.key("interposer", ir, toolchain.linker, toolchain.stamps)
    if not (product := store.load(key)):
        if not (product := _build(ir, toolchain)):
            return None
        store.save(key, product, inputs.NONE)
    return _in_memory(product.data)


def _build(ir: str, toolchain: Toolchain) -> store.Product | None:
    """The library, if it shows what clang opens and seeks in a trial."""
    with tempfile.TemporaryDirectory(prefix="anywarp-") as name:
        scratch, trial = Path(name), FileTrace()
        (scratch / "library.ll").write_text(ir)
        flags = ["-shared", "-fPIC", "-nostdlib++", "-w", "library.ll", "-ldl", "-o", "library"]
        if not run_tool([*toolchain.linker, *flags], scratch).ok:
            return None
        code = (scratch / "library").read_bytes()
        (source := scratch / "trial.cpp").write_text('#if __has_include("absent")\n#endif\n')
        library = _in_memory(code)
        outcome = trial._run_with(library, [*toolchain.compiler, "-fsyntax-only", source], None)
        os.close(library)
    works = outcome.ok and str(source) in trial.read and f"{name}/absent" in trial.sought
    return store.Product(code) if works else None


def _in_memory(code: bytes) -> int:
    """The cache and the temporary folder may both forbid running what they hold."""
    with open(descriptor := _inheritable_file(), "wb", closefd=False) as file:
        file.write(code)
    return descriptor


def _inheritable_file() -> int:
    """Above the standard streams, which a tool gets anew, and which may be closed here."""
    with open(memory_file("trace"), "rb") as file:
        return fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3)

"""Check one translation unit."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from anywarp.driver.warp_warnings import WARP_WORDS
from anywarp.frontend.clang import Frontend
from anywarp.frontend.dialect import Repairer
from anywarp.frontend.dialect.reports import RepairContext
from anywarp.frontend.dialect.spaces import WARNING_FLAGS
from anywarp.frontend.hip import CONSTANT_WARP_SIZE, plain_constraints
from anywarp.frontend.includes import read_text, read_with_includes
from anywarp.frontend.language import settle_language
from anywarp.frontend.options import CompileOptions, Language, Source, system_include_dirs
from anywarp.frontend.source_rewriting import respell
from anywarp.support.cpp_lexer import mentions
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain
from anywarp.targets.devices import find_device
from anywarp.tools.check import hip, opencl
from anywarp.tools.check.flow.events import LaunchEvent, Trace
from anywarp.tools.check.flow.program import TracedProgram
from anywarp.tools.check.headers import HeaderSearch
from anywarp.tools.check.rules import RULES
from anywarp.tools.check.symptoms import Sighting, is_suppressed, place_of, sighting
from anywarp.tools.check.syntax import libclang
from anywarp.tools.check.syntax.functions import lower
from anywarp.tools.check.syntax.reader import Reader
from anywarp.tools.check.syntax.repaired import Copies, parse_repaired
from anywarp.tools.findings import Gap

_WIDTH_MACRO: Final = re.compile(
    r"__(?:SCALE|ANYWARP)_WARP_SIZE__|sizeof\s*\(\s*cudaLaneMask_t|WAVEFRONT_SIZE|__(?:GFX|gfx)\w+__"
)
# A definition that only one of the two passes sees.
_PASS_DEPENDENT: Final = re.compile(
    r"#\s*(?:el)?if.*__(?:CUDA_ARCH|HIP_DEVICE_COMPILE)__.*\n(?:(?!\s*#\s*endif).*\n){0,8}?"
    r".*\b(?:define|const\w*|return|enum)\b.*(?:[wW]arpSize|\b(?:32|64)\b)"
)
# nvcc takes `, %laneid` for `, %%laneid`. The space gives way, so that nothing moves.
_LONE_PERCENT: Final = re.compile(r'("\s*mov\.[^"\n]*,) %(?=[a-z]{3})')
# How wmma and parts of CUB refuse to be built for 64 lanes. The code around them still parses.
_ONLY_AT_32: Final = "build with --warp-size 32"
_BY_SUFFIX: Final[Mapping[str, Language]] = {".cl": "opencl", ".hip": "hip"}
_REWORDINGS: Final = {"opencl": opencl.reword, "hip": hip.reword}
_DEEPEST_RECURSION: Final = 20_000


@dataclass(frozen=True, slots=True)
class CheckedUnit:
    path: str
    options: CompileOptions
    language: Language = "cuda"


@dataclass(frozen=True, slots=True)
class Setting:
    """What all the units of a run share."""

    toolchain: Toolchain
    rules: Collection[str]
    headers: dict[str, list[str]] = field(default_factory=dict)  # the project's, by name
    replaced: Mapping[str, str] = field(default_factory=dict)  # texts that are not on disk yet


@dataclass(slots=True)
class UnitResult:
    sightings: list[Sighting] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    files: set[str] = field(default_factory=set)  # the user's that it read
    errors: int = 0


def check_unit(unit: CheckedUnit, setting: Setting) -> UnitResult:
    sys.setrecursionlimit(_DEEPEST_RECURSION)
    try:
        read_text(unit.path)
        return _Check(unit, setting).run()
    except AnywarpError as error:
        return failure(unit, error.diagnostic.message)
    except libclang.LibclangError:
        return failure(unit, "clang could not parse it with these flags")
    except RecursionError:
        return failure(unit, "its code is nested too deeply")


def failure(unit: CheckedUnit, reason: str) -> UnitResult:
    return UnitResult(gaps=[Gap(unit.path, reason, whole=True)], errors=sys.maxsize)


class _Check:
    def __init__(self, unit: CheckedUnit, setting: Setting) -> None:
        self.unit, self.setting, self.outcome = unit, setting, UnitResult()
        self.system_dirs = system_include_dirs(setting.toolchain)
        self.search = HeaderSearch(setting.headers, self.system_dirs)
        self.texts: dict[str, str] = {}
        self._read([unit.path, *unit.options.included_files])
        language = _BY_SUFFIX.get(os.path.splitext(unit.path)[1], unit.language)
        self.source, _ = settle_language(
            Source(unit.path, language), unit.options, setting.toolchain
        )

    def run(self) -> UnitResult:
        """Parse and check the unit: once, or for each width and pass that a macro tells apart."""
        apart = self._mentions(_WIDTH_MACRO)
        for width in (64, 32) if apart else (64,):
            program = self._parse(width, for_device=True)
            hosts = self._host_launches(width) if self._mentions(_PASS_DEPENDENT) else {}
            for trace in program.traces():
                trace.host_launch = hosts.get(_key(trace.launch)) if trace.launch else None
                found = self._apply_rules(trace)
                self.outcome.sightings += (s for s in found if s.width == width or not apart)
            for span, reason in program.progress.skipped.items():
                self.outcome.gaps.append(Gap(self.unit.path, reason, place_of(span)))
        self.outcome.sightings = list(dict.fromkeys(self.outcome.sightings))
        self.outcome.gaps = list(dict.fromkeys(self.outcome.gaps))
        return self.outcome

    def _read(self, paths: Iterable[str]) -> bool:
        """Read `paths` and their includes into `texts`, and say whether any was new.

        It is called again after a parse, which alone finds a header that a macro names.
        """
        folders = [folder for _, folder in self.unit.options.include_dirs]
        unread = [path for path in paths if path not in self.texts]
        found = read_with_includes(unread, folders, self.setting.replaced, self.search.find)
        known = len(self.texts)
        self.texts |= found
        return len(self.texts) > known

    def _mentions(self, pattern: re.Pattern[str]) -> bool:
        return any(mentions(pattern, text) for text in self.texts.values())

    def _apply_rules(self, trace: Trace) -> Iterator[Sighting]:
        reword = _REWORDINGS.get(self.source.language)
        for name, rule in RULES.items():
            if name in self.setting.rules:
                for symptom in rule.check(trace):
                    if not symptom.span.file.path or trace.avoids(symptom.span, symptom.width):
                        continue
                    if not is_suppressed(name, symptom):
                        yield sighting(name, reword(symptom) if reword else symptom)

    def _host_launches(self, width: int) -> dict[object, LaunchEvent]:
        traces = self._parse(width, for_device=False).traces()
        return {_key(trace.launch): trace.launch for trace in traces if trace.launch}

    def _parse(self, width: int, *, for_device: bool) -> TracedProgram:
        clang = libclang.load(self.setting.toolchain.clang)
        plain = plain_constraints if for_device and self.source.language == "hip" else str
        copies = Copies(
            {path: _LONE_PERCENT.sub(r"\1%%", respell(plain(t))) for path, t in self.texts.items()}
        )
        context = RepairContext(
            copies, self.system_dirs, for_device, self.source.language == "cuda"
        )
        repairer = Repairer(context, for_reading=True)
        with (
            tempfile.TemporaryDirectory(prefix="anywarp-") as scratch,
            parse_repaired(
                clang, self._command(width, for_device, Path(scratch)), copies, repairer
            ) as (unit, originals),
        ):
            reader = Reader(clang, unit, self.system_dirs, originals)
            if self._read(file.path for file in reader.files.values()):
                return self._parse(width, for_device=for_device)
            self.outcome.files.update(file.path for file in reader.files.values())
            if for_device:
                self._note_errors(reader)
            texts = (file.data.decode(errors="replace") for file in reader.files.values())
            is_opencl = self.source.language == "opencl"
            matters = any(map(WARP_WORDS.search, texts))
            return TracedProgram(lower(reader, is_opencl=is_opencl) if matters else [])

    def _command(self, width: int, for_device: bool, scratch: Path) -> list[str]:
        toolchain = self.setting.toolchain
        is_hip = self.source.language == "hip"
        device = find_device(hip.DEVICES[width] if is_hip else f"cpu{width}")
        options = replace(self.unit.options, targets=(device,), mode="native")
        frontend = Frontend(self.source, options, toolchain, scratch)
        compiler, *flags = frontend.syntax_command(for_device)
        quiet = (
            "-Wno-everything",
            *WARNING_FLAGS,
            "-ferror-limit=0",
            "-fno-spell-checking",
        )
        own = _resource_dir(toolchain.include_dirs)
        flags.append(CONSTANT_WARP_SIZE)
        return [compiler, *own, *flags, *self.search.flags, *quiet, self.unit.path]

    def _note_errors(self, reader: Reader) -> None:
        errors = [e for e in reader.clang.errors(reader.unit) if _ONLY_AT_32 not in e[0]]
        self.outcome.errors += len(errors)
        missing = [error for error in errors if error[0].endswith("file not found")]
        others = [error for error in errors if error not in missing]
        more = f" (the first of {len(others)} errors)" if len(others) > 1 else ""
        for message, position in [*missing, *((m + more, p) for m, p in others[:1])]:
            span = reader.token(position)
            place = place_of(span) if span.file.path else None
            self.outcome.gaps.append(Gap(self.unit.path, message, place))


def _key(launch: LaunchEvent) -> object:
    return launch.span.file.path, launch.span.start, launch.kernel.name


def _resource_dir(include_dirs: Sequence[str]) -> list[str]:
    """The flag that shows libclang its own headers, which not every package puts beside it."""
    own = (folder for folder in include_dirs if os.path.isdir(f"{folder}/cuda_wrappers"))
    return [f"-resource-dir={os.path.dirname(folder)}" for folder in own][:1]

"""Make the files that a compiler's command line asks for, under the names that builds expect."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from anywarp.driver.build import BuildSteps, guard_side_outputs, link_parts
from anywarp.driver.flags.invocation import Goal, Invocation
from anywarp.driver.make_rules import format_rules
from anywarp.driver.toolkit import folder as toolkit
from anywarp.frontend.files import classify
from anywarp.frontend.options import Source, system_include_dirs
from anywarp.support import terminal
from anywarp.support.cache.store import Product
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.outputs import check_output, protect, write_output


def make(invocation: Invocation) -> None:
    if not invocation.files:
        raise AnywarpError("no input files")
    files = [classify(name, invocation.language) for name in invocation.files]
    if invocation.compiler == "hipcc" and not invocation.language:
        files = [_as_hip(file) for file in files]
    if invocation.output and invocation.goal >= Goal.OBJECTS:  # text may replace its like
        check_output(invocation.output)
    with guard_side_outputs(invocation):
        _reach(invocation.goal, _Steps(invocation, files))


def _reach(goal: Goal, steps: _Steps) -> None:
    match goal:
        case Goal.RULES | Goal.PREPROCESSED:
            steps.preprocess()
        case Goal.DIAGNOSTICS:
            steps.diagnose()
        case Goal.HOST_SOURCES:
            steps.translate()
        case Goal.OBJECTS:
            steps.compile()
        case Goal.DEVICE_LINK:
            steps.device_link()
        case Goal.ARCHIVE:
            steps.archive()
        case _:
            steps.link()


def output_path(invocation: Invocation, usual_name: str) -> str:
    return invocation.output or os.path.join(invocation.output_dir, usual_name)


class _Steps:
    def __init__(self, invocation: Invocation, files: Sequence[Source | str]) -> None:
        self._invocation, self._files = invocation, files
        self._sources = [file for file in files if isinstance(file, Source)]
        self._builder = BuildSteps(invocation, sys.stderr.write)

    def preprocess(self) -> None:
        from anywarp.driver.translation_unit import preprocess

        invocation, texts = self._invocation, []
        done = [preprocess(s, invocation.compile, self._builder.toolchain) for s in self._sources]
        protect(file for _, read, _ in done for file in read)
        for source, (text, read, warnings) in zip(self._sources, done, strict=True):
            sys.stderr.write(warnings)
            target = os.path.join(invocation.output_dir, _object_name(source))
            if invocation.goal == Goal.RULES:
                texts.append(self._rules(target, read))
            else:
                self._write_rules(invocation.output or target, read)
                texts.append(text)
        path = invocation.rules.file if invocation.goal == Goal.RULES else None
        if (path := path or invocation.output or "-") != "-":
            write_output(path, b"".join(texts))
        else:
            terminal.write_data(b"".join(texts))

    def diagnose(self) -> None:
        self._builder.objects(self._sources)

    def translate(self) -> None:
        if any(not isinstance(file, Source) or file.language != "cuda" for file in self._files):
            raise AnywarpError("-cuda takes only CUDA sources")
        if self._invocation.output and len(self._sources) > 1:
            raise AnywarpError("-o names one file, but -cuda makes one for each source")
        self._invocation.compile.as_host_source = True
        toolkit.refresh(self._builder.toolchain)
        for source, product in self._builder.objects(self._sources).items():
            path = output_path(self._invocation, f"{os.path.basename(source.name)}.cpp.ii")
            self._write_rules(path, product.notes["read"])
            write_output(path, product.data)

    def compile(self) -> None:
        if self._invocation.output and len(self._sources) > 1:
            raise AnywarpError("-o names one file, but -c makes an object for each source")
        if not self._sources:
            raise AnywarpError("-c needs a source file, and was given only the linker's input")
        toolkit.refresh(self._builder.toolchain)
        for source, product in self._builder.objects(self._sources).items():
            path = output_path(self._invocation, _object_name(source))
            self._write_rules(path, product.notes["read"])
            write_output(path, product.data)

    def device_link(self) -> None:
        from anywarp.driver.link.steps import link_devices_only

        builder, path = self._builder, output_path(self._invocation, "a_dlink.o")
        parts = link_parts(self._files, builder.objects(self._sources))
        linked = link_devices_only(parts, self._invocation, builder.toolchain)
        sys.stderr.write(linked.notes["warnings"])
        write_output(path, linked.data)

    def archive(self) -> None:
        from anywarp.objects.archive import make_archive

        path = output_path(self._invocation, "a.a")
        objects = self._builder.objects(self._sources)
        self._write_joint_rules(path, objects)
        members = [
            (_object_name(file), objects[file].data)
            if isinstance(file, Source)
            else (os.path.basename(file), Path(file).read_bytes())
            for file in self._files
        ]
        write_output(path, make_archive(members, self._builder.toolchain))

    def link(self) -> None:
        path = output_path(self._invocation, "a.out")
        self._invocation.expect_link()
        objects = self._builder.objects(self._sources)
        linked = self._builder.link(self._files, objects)
        self._write_joint_rules(path, objects)  # only now are all of the inputs known
        write_output(path, linked.data, executable=True)

    def _write_joint_rules(self, path: str, objects: dict[Source, Product]) -> None:
        if read := [file for product in objects.values() for file in product.notes["read"]]:
            self._write_rules(path, list(dict.fromkeys(read)))

    def _write_rules(self, target: str, read: Sequence[str]) -> None:
        options = self._invocation.rules
        if options.wanted:
            path = options.file or f"{os.path.splitext(target)[0]}.d"
            write_output(path, self._rules(target, read))

    def _rules(self, target: str, read: Sequence[str]) -> bytes:
        system_dirs = system_include_dirs(self._builder.toolchain)
        return format_rules(target, read, system_dirs, self._invocation.rules)


def _as_hip(file: Source | str) -> Source | str:
    return Source(file.name, "hip") if isinstance(file, Source) and file.language != "c" else file


def _object_name(source: Source) -> str:
    return f"{Path(source.name).stem}.o"

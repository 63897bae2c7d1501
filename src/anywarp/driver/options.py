"""What a build is asked to do, however the command line spelled it."""

from __future__ import annotations

from dataclasses import dataclass, field

from anywarp.frontend.options import CompileOptions, Language

#: A name with its object, or with the name again if the linker is to read that file.
LinkPart = tuple[str, bytes | str]


@dataclass(slots=True)
class LinkOptions:
    library_dirs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for clang as the linker's driver
    # How many flags come before each file, since `--whole-archive` and its like care.
    places: dict[str, int] = field(default_factory=dict, compare=False)
    shared: bool = False
    links_devices: bool = True
    openmp: bool = False
    runs_at_once: bool = False  # so it must find shared libraries where the linker did

    def place(self, name: str) -> str:
        self.places.setdefault(name, len(self.flags))
        return name


@dataclass(slots=True)
class RuleOptions:
    """The Makefile rules that `-MD` and its kin ask for."""

    wanted: bool = False
    system_headers: bool = True
    phony_headers: bool = False
    file: str | None = None
    targets: list[str] = field(default_factory=list)


@dataclass(slots=True)
class BuildOptions:
    compile: CompileOptions = field(default_factory=CompileOptions)
    link: LinkOptions = field(default_factory=LinkOptions)
    rules: RuleOptions = field(default_factory=RuleOptions)
    language: Language | None = None  # from `-x`, in place of each source's suffix
    ptxas_words: list[str] = field(default_factory=list)  # of `-Xptxas`, yet to be read

    def expect_link(self) -> None:
        self.compile.links_next = self.compile.relocatable and self.link.links_devices

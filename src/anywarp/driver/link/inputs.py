"""Open the objects and libraries of a link, to see what anywarp has put into them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from anywarp.driver.link.host_link import trace_link
from anywarp.driver.options import LinkOptions, LinkPart
from anywarp.objects import elf
from anywarp.objects.contents import Object
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain


def open_inputs(
    parts: Sequence[LinkPart], options: LinkOptions, toolchain: Toolchain
) -> list[Object]:
    """What we cannot read is left to the linker, unless it is plainly cut short."""
    objects, seen = [], set()
    found = ((path, path) for path in _libraries(options, toolchain))
    for name, part in [*parts, *found]:
        try:
            if isinstance(part, bytes):
                objects.append(Object(elf.ElfFile(name, memoryview(part))))
            elif elf.is_elf(data := elf.map_file(part)):
                objects.append(Object(elf.ElfFile(name, data)))
            elif elf.is_archive(data) and os.path.realpath(part) not in seen:
                seen.add(os.path.realpath(part))
                objects += (Object(member, archive=part) for member in elf.members(part, data))
        except elf.TruncatedError:
            raise  # or the device link would only miss what the file defines
        except AnywarpError:
            continue
    return objects


def members_taken(
    members: Sequence[Object], parts: Sequence[LinkPart], options: LinkOptions, toolchain: Toolchain
) -> tuple[list[Object], list[Object]]:
    """The members that the host code asks for, and those that only have the name of such a one."""
    if not members:
        return [], []
    taken = Counter[tuple[str, str]]()
    archives = {os.path.realpath(member.archive) for member in members}
    for line in trace_link(parts, options, toolchain):
        for at in (at for at, character in enumerate(line) if character == "("):
            if (archive := os.path.realpath(line[:at])) in archives:
                taken[archive, line[at:]] += 1
    keys = {m: (os.path.realpath(m.archive), m.label[len(m.archive) :]) for m in members}
    present = Counter(keys.values())
    return (
        [member for member, key in keys.items() if taken[key] >= present[key]],
        [member for member, key in keys.items() if 0 < taken[key] < present[key]],
    )


def _libraries(options: LinkOptions, toolchain: Toolchain) -> Iterator[str]:
    """The files that the linker's flags name."""
    folders = [*options.library_dirs, *(f[2:] for f in options.flags if f.startswith("-L"))]
    folders += [*os.environ.get("LIBRARY_PATH", "").split(":"), *toolchain.library_dirs]
    suffixes = [".so", ".a"]
    for flag in options.flags:
        if flag.lstrip("-") in ("Bstatic", "static", "Bdynamic"):
            suffixes = [".a"] if flag.endswith("static") else [".so", ".a"]
        elif flag.startswith("-l"):
            names = [flag[3:]] if flag[2:3] == ":" else [f"lib{flag[2:]}{end}" for end in suffixes]
            paths = (os.path.join(folder, name) for folder in folders if folder for name in names)
            yield from [path for path in paths if os.path.isfile(path)][:1]
        elif flag.endswith((".a", ".o")) and os.path.isfile(flag):
            yield flag

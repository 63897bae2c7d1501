"""Write the Makefile rules that tell a build tool which headers a file reads."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from anywarp.driver.options import RuleOptions


def quote(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")


def format_rules(
    target: str, read: Sequence[str], system_dirs: Sequence[str], options: RuleOptions
) -> bytes:
    """`read` starts with the source. `target` counts unless `options` name others."""
    source, *headers = read
    if not options.system_headers:
        system = tuple(f"{folder}/" for folder in system_dirs)
        headers = [header for header in headers if not header.startswith(system)]
    prerequisites = " \\\n  ".join(map(quote, [source, *headers]))
    lines = [f"{' '.join(options.targets) or quote(target)}: {prerequisites}"]
    if options.phony_headers:
        lines += (f"{quote(header)}:" for header in headers)
    return os.fsencode("\n".join(lines) + "\n")

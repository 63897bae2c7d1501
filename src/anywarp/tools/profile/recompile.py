"""Compile a built program's device code again, with counters.

The counter runs this module, from inside the program, for each image that the program loads. Its
arguments are a file with the image's kept source, and the shared object to write.
"""

from __future__ import annotations

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from anywarp.compiler.cpu import compile_image
from anywarp.compiler.cpu.source import read_source
from anywarp.driver.link.host_link import link_image
from anywarp.support.cache import inputs, store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.fingerprint import setting_in_any_folder


def recompile(packed: bytes) -> bytes:
    toolchain = find_toolchain()
    key = store.key("counted image", setting_in_any_folder(toolchain), inputs.digest(packed))
    if found := store.load(key):
        return found.data
    text, options = read_source(packed)
    options = replace(options, checks=False, counters=True, obey_loop_hints=True)
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        code = link_image(compile_image(text, options).code, Path(scratch), toolchain)
    store.save(key, store.Product(code), inputs.NONE)
    return code


if __name__ == "__main__":
    given, wanted = map(Path, sys.argv[1:])
    try:
        wanted.write_bytes(recompile(given.read_bytes()))
    except (AnywarpError, OSError) as error:
        sys.exit(str(error))

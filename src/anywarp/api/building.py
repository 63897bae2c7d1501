"""What a `Module` is made from, and its images, taken from the cache if they are still good."""

from __future__ import annotations

import os
import pickle
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final

from anywarp.api.catalogue import Build
from anywarp.api.errors import ArgumentError, checking_options
from anywarp.api.languages import LANGUAGES, language_of
from anywarp.driver.options import BuildOptions
from anywarp.frontend.files import classify
from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.cache import directories, inputs, store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.fingerprint import setting_in_any_folder
from anywarp.targets.devices import DEFAULT_DEVICE, WARP_SIZES, Device, WarpSizeChoice, find_device

# No source that has a kernel lacks these.
_NOT_IN_A_PATH: Final = re.compile(r"[\n{};#\0]")
_UNUSED_SECONDS: Final = 30 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Recipe:
    """Its paths are absolute, so it outlasts a change of the working folder."""

    source: Source
    options: CompileOptions

    @property
    def device(self) -> Device:
        return self.options.targets[0]

    def changed(self, **options: Any) -> Recipe:
        return Recipe(self.source, replace(self.options, **options))

    def build(self, wanted: str = "") -> Build:
        """All of the kernels, or only the one that `wanted` names, which may be a template's."""
        toolchain = find_toolchain()
        key = store.key("module", setting_in_any_folder(toolchain), self, wanted)
        if not (product := store.load(key)):
            from anywarp.api.isolation import call_apart

            arguments = self.source, self.options, wanted, toolchain
            made, used = call_apart("anywarp.api.compiling", "compile_module", *arguments)
            store.save(key, product := store.Product(pickle.dumps(made)), used)
        build: Build = pickle.loads(product.data)
        return build


def make_recipe(
    source: str | os.PathLike[str],
    device: str | None,
    language: str | None,
    warp_size: WarpSizeChoice | None,
    flags: Sequence[str],
) -> Recipe:
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(f"the source must be text or a path, not {type(source).__name__}")
    chosen = next((known for known in LANGUAGES if known == language), None)
    if language is not None and not chosen:
        raise ArgumentError(f"the language is {language!r}, and must be one of {list(LANGUAGES)}")
    is_path = not isinstance(source, str) or _names_a_file(source)
    name = os.fspath(source)
    chosen = chosen or language_of(name if is_path else "")
    with checking_options():
        options = _options(device, warp_size, flags)
        if is_path:
            classify(name, chosen)
    if not is_path:
        if re.search(r'#\s*include\s*"', name):
            options.include_dirs.append(("-iquote", os.getcwd()))
        name = _keep_text(name, LANGUAGES[chosen][0])
    return Recipe(Source(os.path.abspath(name), chosen), options)


def cpu_device(name: str) -> Device:
    device = find_device(str(name))
    if device.kind != "cpu":
        raise ArgumentError(
            f"a Module runs on CPU devices, and {name} is a GPU: cpu{device.width} is as wide"
        )
    return device


def _names_a_file(text: str) -> bool:
    if _NOT_IN_A_PATH.search(text):
        return False
    return os.path.exists(text) or bool(re.fullmatch(r"(?!//|/\*).*\.\w+", text))


def _options(
    device: str | None, warp_size: WarpSizeChoice | None, flags: Sequence[str]
) -> CompileOptions:
    if isinstance(flags, str):
        raise ArgumentError(f"the flags must be a list, such as {flags.split()}")
    build = BuildOptions()
    if flags:
        from anywarp.driver.flags.table import parse_flags

        if strays := parse_flags(map(str, flags), build):
            raise ArgumentError(f"unknown flag '{strays[0]}'")
    options = build.compile
    if warp_size is not None:
        if warp_size not in (*WARP_SIZES, "native"):
            raise ArgumentError(
                f"the warp size is {warp_size!r}, not one of {WARP_SIZES} or 'native'"
            )
        options.mode = "native" if warp_size == "native" else int(warp_size)
    options.targets = (
        cpu_device(device or os.environ.get("ANYWARP_DEVICE") or DEFAULT_DEVICE.name),
    )
    _require_wide_enough(options)
    options.relocatable = options.checks = False
    options.jit = "always" if options.jit == "always" else "if large"
    options.common_flags.append("-ferror-limit=0")
    options.include_dirs = [(flag, os.path.abspath(path)) for flag, path in options.include_dirs]
    options.included_files = [
        os.path.abspath(name) if os.path.exists(name) else name for name in options.included_files
    ]
    return options


def _require_wide_enough(options: CompileOptions) -> None:
    (device,) = options.targets
    try:
        _ = options.warp_size
    except AnywarpError as error:  # its advice is for a command line
        advice = f'pass device="cpu{options.mode}", or a warp_size of {device.width} or less'
        raise AnywarpError(error.diagnostic.message, help=advice) from None


def _keep_text(text: str, suffix: str) -> str:
    """A file in the cache, since messages, findings and profiles quote their lines from one."""
    data = text.encode(errors="replace")
    sources = (directories.writable_root() or directories.user_root()) / "sources"
    path = sources / inputs.digest(data)[:16] / f"source{suffix}"
    with suppress(OSError):
        if path.read_bytes() == data:
            os.utime(path.parent)
            return str(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(f".{os.urandom(8).hex()}")
    aside.write_bytes(data)
    aside.replace(path)
    _remove_unused(sources)
    return str(path)


def _remove_unused(sources: Path) -> None:
    import shutil

    for entry in os.scandir(sources):
        with suppress(OSError):
            if entry.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(entry.path)

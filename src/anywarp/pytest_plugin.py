"""The `warp` fixture, which runs a test at each warp size and in each mode.

pytest loads this wherever anywarp is installed, so it imports the rest only when that is used.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Final, Literal

import pytest

import anywarp

if TYPE_CHECKING:
    from anywarp import Module

_SIZES: Final = ("8", "16", "32", "64")
_MODES: Final = ("native", "emulated")
_WIDEST: Final = 64
# Each is a key of the configuration, and with dashes an option, which overrides it.
_LISTS: Final = {
    "anywarp_sizes": (_SIZES, "the warp sizes of the `warp` fixture"),
    "anywarp_modes": (_MODES, "the modes of the `warp` fixture"),
}
_SANITIZE: Final = "anywarp_sanitize"


@dataclass(frozen=True, slots=True)
class Warp:
    """One warp size in one mode. Emulation runs on the widest device."""

    size: int
    mode: Literal["native", "emulated"]

    @property
    def device(self) -> str:
        return f"cpu{self.size if self.mode == 'native' else _WIDEST}"

    def module(
        self,
        source: str | os.PathLike[str],
        language: str | None = None,
        flags: Sequence[str] = (),
    ) -> Module:
        """An `anywarp.Module` for this size and mode."""
        size: Any = "native" if self.mode == "native" else self.size
        return anywarp.Module(source, self.device, language, size, flags)

    def __str__(self) -> str:
        return f"{self.mode}{self.size}"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("anywarp")
    for name, (choices, purpose) in _LISTS.items():
        text = f"{purpose} (default: {','.join(choices)})"
        group.addoption(_option(name), metavar="LIST", help=text)
        parser.addini(name, text, default="")
    text = "run each launch under the sanitizer first, and fail on its findings"
    group.addoption(_option(_SANITIZE), action="store_true", help=text)
    parser.addini(_SANITIZE, text, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "anywarp(sizes, modes): keep the `warp` fixture to these sizes and modes"
    )
    sizes, modes = (_chosen(config, name) for name in _LISTS)
    warps = [Warp(int(size), mode) for mode in modes for size in sizes]
    if not (warps := [warp for warp in warps if warp != Warp(_WIDEST, "emulated")]):
        raise pytest.UsageError(f"no device is wide enough to emulate {_WIDEST} lanes")

    # With parameters of its own, a project's fixture of the same name simply overrides it.
    fixtures = ModuleType(f"{__name__}.fixtures")
    vars(fixtures)["warp"] = pytest.fixture(
        _warp, scope="session", params=warps, ids=str, name="warp"
    )
    config.pluginmanager.register(fixtures)
    if config.getoption(_SANITIZE) or config.getini(_SANITIZE):
        from anywarp.api.kernels import sanitize_launches

        sanitize_launches(True)
        config.add_cleanup(lambda: sanitize_launches(False))


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if unwanted := [item for item in items if not _is_wanted(item)]:
        config.hook.pytest_deselected(items=unwanted)
        left_out = set(unwanted)
        items[:] = [item for item in items if item not in left_out]


def _warp(request: pytest.FixtureRequest) -> Any:
    """Each warp size in each mode. `warp.module(source)` compiles for it."""
    return request.param


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _chosen(config: pytest.Config, name: str) -> list[Any]:
    choices, _ = _LISTS[name]
    words = str(config.getoption(name) or config.getini(name)).replace(",", " ").split()
    if unknown := [word for word in words if word not in choices]:
        raise pytest.UsageError(f"{_option(name)} takes {', '.join(choices)}, not '{unknown[0]}'")
    return list(dict.fromkeys(words or choices))


def _is_wanted(item: pytest.Item) -> bool:
    warp = item.callspec.params.get("warp") if hasattr(item, "callspec") else None
    if not isinstance(warp, Warp):
        return True
    limits = {"sizes": (_SIZES, warp.size), "modes": (_MODES, warp.mode)}
    for mark in item.iter_markers("anywarp"):
        if mark.args or not mark.kwargs.keys() <= limits.keys():
            raise pytest.UsageError(f"{item.nodeid}: the `anywarp` mark takes sizes= and modes=")
        for name, values in mark.kwargs.items():
            choices, own = limits[name]
            listed = {str(v) for v in ([values] if isinstance(values, str | int) else values)}
            if not listed <= set(choices):
                raise pytest.UsageError(f"{item.nodeid}: the {name} are {', '.join(choices)}")
            if str(own) not in listed:
                return False
    return True

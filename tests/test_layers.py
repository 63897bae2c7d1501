"""The tree is the pipeline: imports point one way along it."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_bytes())
    )
    for path in (ROOT / "src/anywarp").rglob("*.py")
}
#: Each part may import those after it.
LAYERS = {
    "anywarp": "cli pytest_plugin api tools driver frontend objects compiler targets support",
    "anywarp.compiler": (
        "image gpu pipeline cpu units lowering race_fences passes "
        "instrument matrices ptx analysis middle ir options"
    ),
}


def imports(name):
    """Those inside functions too."""
    for node in ast.walk(SOURCES[name]):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("anywarp"):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (one if one in SOURCES else node.module for one in named)


@pytest.mark.parametrize("package", LAYERS)
def test_imports_point_down(package):
    def level(name):
        found = re.match(rf"{package}\.([a-z]\w*)", name)
        return LAYERS[package].split().index(found[1]) if found else None

    pairs = ((name, used) for name in SOURCES for used in imports(name))
    levels = {pair: tuple(map(level, pair)) for pair in pairs}
    assert not [pair for pair, (a, b) in levels.items() if None not in (a, b) and b < a]


def test_there_is_no_import_circle():
    graph = {name: set(imports(name)) - {"anywarp"} for name in SOURCES}
    assert set(TopologicalSorter(graph).static_order()) == set(SOURCES)


def test_no_two_classes_share_a_name():
    """The API's names are the users', and they never meet the compiler's."""
    names = Counter(
        node.name
        for name, tree in SOURCES.items()
        if name not in ("anywarp.api.module", "anywarp.api.kernels", "anywarp.api.results")
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name[0] != "_"
    )
    assert not [name for name, count in names.items() if count > 1]

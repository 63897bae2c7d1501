"""Every command and Python example in the README and the manual runs, and prints what is shown.

A page's blocks run in order, in a folder with `examples/` and the files of `project/`.

    sh         Each line is a command, and must succeed. A tool may also have findings.
    console    Commands follow `$ `. The lines under one must be in its output; `...` is any text.
    python     It runs. A page's blocks share their names.
    pycon      It is a doctest, with those names.

A block of any language whose first line is a comment with a file's name is saved as that file.
"""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SHELL, PYTHON = ("sh", "console"), ("python", "pycon")
#: These speak of a clone, and get one.
IN_A_CLONE = ("README.md", "installation.md")
#: What would need the network or run these tests again, and what runs in its place.
STAND_INS = {
    "make demo": f"make demo -o .venv/anywarp.stamp BIN={Path(sys.executable).parent}",
    "make test": "make test --dry-run",
    "pip install .": "pip install . --no-deps --no-build-isolation --target installed",
}
HAS_FINDINGS = re.compile(r"anywarp (check|diff|sanitize) ")
COMPILES_NOTHING = re.compile(r"anywarp (occupancy|devices)\b")
LACKS_A_GPU = re.compile(r"run it on a machine with (that|such a) GPU")


class Block(NamedTuple):
    language: str
    line: int
    text: str

    @property
    def file_name(self):
        found = re.match(r"(?:#|//) ([\w/-]+\.\w+)\n", self.text)
        return found and found[1]


def blocks_of(page, languages=None):
    text = page.read_text(encoding="utf-8")
    blocks = [
        Block(found[1], text.count("\n", 0, found.start()) + 1, found[2])
        for found in re.finditer(r"(?ms)^```(\w*)\n(.*?)^```$", text)
    ]
    return [b for b in blocks if not languages or (b.language in languages and not b.file_name)]


def commands_of(page):
    """Each command, with the lines that are shown under it."""
    for block in blocks_of(page, SHELL):
        text = block.text.replace("\\\n", "")
        if block.language == "sh":
            yield from ((line, []) for line in text.splitlines() if line and line[0] != "#")
        else:
            found = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
            yield from ((command, shown.splitlines()) for command, shown in found)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CHEAP = [c for page in PAGES for c in commands_of(page) if COMPILES_NOTHING.match(c[0])]


def pages_with(languages, cheap=()):
    return [
        pytest.param(page, id=page.name, marks=() if page.name in cheap else pytest.mark.sweep)
        for page in PAGES
        if blocks_of(page, languages)
    ]


@pytest.fixture
def folder(page, tmp_path):
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").mkdir()
    database = [{"directory": str(tmp_path), "file": "app.cu", "command": "nvcc -c app.cu"}]
    (tmp_path / "build/compile_commands.json").write_text(json.dumps(database))
    if page.name in IN_A_CLONE:
        shutil.copytree(ROOT / "src", tmp_path / "src", dirs_exist_ok=True)
        for name in ("Makefile", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, tmp_path)
    for block in (block for block in blocks_of(page) if block.file_name):
        (tmp_path / block.file_name).write_text(block.text)
    return tmp_path


def run_in_one_shell(commands, folder):
    """Each one's exit status and output."""
    script = 'pip() { python -m pip "$@"; }\nstart=$PWD\n'
    for number, command in enumerate(commands):
        command = STAND_INS.get(command.partition("#")[0].strip(), command)  # noqa: PLW2901
        script += f'{{ {command}\n}} >"$start/.output-{number}" 2>&1; echo $?\n'
    environment = {k: v for k, v in os.environ.items() if k != "ANYWARP_DEVICE"} | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": "anywarp.pytest_plugin,xdist.plugin",
    }
    statuses = subprocess.check_output(
        ["bash", "-c", script], cwd=folder, env=environment, stdin=subprocess.DEVNULL, text=True
    )
    return [(int(s), (folder / f".output-{n}").read_text()) for n, s in enumerate(statuses.split())]


def objections(examples, folder):
    results = run_in_one_shell([command for command, _ in examples], folder)
    for (command, shown), (status, output) in zip(examples, results, strict=True):
        if LACKS_A_GPU.search(output):  # it was built, and could go no further here
            continue
        printed = " ".join(output.split())
        patterns = [re.escape(" ".join(line.split())).replace(r"\.\.\.", ".*") for line in shown]
        absent = [
            line for line, p in zip(shown, patterns, strict=True) if not re.search(p, printed)
        ]
        worst = 2 if shown else 1 if HAS_FINDINGS.match(command) else 0
        if absent or status > worst:
            yield f"$ {command}\nexits with {status}, lacks {absent}, and prints:\n{output}"


@pytest.mark.parametrize("page", pages_with(SHELL))
def test_commands(page, folder):
    if found := list(objections(list(commands_of(page)), folder)):
        pytest.fail("\n".join(found), pytrace=False)


def test_the_commands_that_compile_nothing(tmp_path):
    assert CHEAP
    assert list(objections(CHEAP, tmp_path)) == []


@pytest.mark.parametrize("page", pages_with(PYTHON, cheap=["README.md"]))
def test_python(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.delenv("ANYWARP_DEVICE", raising=False)
    names = {}
    for block in blocks_of(page, PYTHON):
        if block.language == "python":
            exec(compile("\n" * block.line + block.text, page, "exec"), names)
            continue
        session = doctest.DocTestParser().get_doctest(
            block.text, names, page.name, page, block.line
        )
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert not runner.run(session, clear_globs=False).failed
        names = session.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_hides_in_another_kind_of_block(page):
    others = [block for block in blocks_of(page) if block.language not in (*SHELL, *PYTHON)]
    assert {block.language for block in others}.isdisjoint({"", "bash", "shell", "py"})
    assert [block.line for block in others if re.search(r"(?m)^(\$|>>>) ", block.text)] == []

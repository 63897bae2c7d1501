"""No command writes over source code, or lets a name drive the terminal."""

import os
import shlex

import pytest

from anywarp.support import outputs
from anywarp.support.diagnostics import AnywarpError

FILES = {
    "a.cu": '#include "h.cuh"\n#include "table"\nint main() { return V + t[0]; }\n',
    "h.cuh": "enum { V };\n",
    "table": "int t[1];\n",
    "b.cu": "int other;\n",
    "Dense": "#pragma once\n",
    "anywarp.toml": "[check]\n",
    "compile_commands.json": '[{"directory": ".", "file": "a.cu", "command": "nvcc a.cu"}]',
}
SLIPS = """
    anywarp check --write-baseline a.cu b.cu
    anywarp check a.cu --write-baseline table
    anywarp check a.cu --write-baseline anywarp.toml
    anywarp check compile_commands.json --write-baseline compile_commands.json
    anywarp sanitize a.cu --write-baseline b.cu
    anywarp diff --exec --write-baseline h.cuh -- true
    anywarp profile --html b.cu a.cu
    anywarp profile a.cu --regroup link
    anywarp run -o b.cu a.cu
    anywarp run a.cu -o table
    anywarp run a.cu -o Dense
    anywarp run a.cu -o link_to_twin
    anywarp run a.cu -Wl,-Map,b.cu
    anywarp run a.cu -Wl,-otwin
    anywarp-nvcc -M a.cu -MF a.cu
    anywarp-nvcc -E a.cu -o table
    anywarp-clang -c a.cu -o link
    anywarp-clang -c a.cu -Xcompiler -ftime-trace=b.cu
"""


@pytest.mark.parametrize("command", [line.strip() for line in SLIPS.strip().splitlines()])
def test_no_output_replaces_a_source(shell, write, tmp_path, command):
    paths = {name: write(name, text) for name, text in FILES.items()}
    os.link(paths["b.cu"], tmp_path / "twin")
    os.symlink("b.cu", tmp_path / "link")
    os.symlink("twin", tmp_path / "link_to_twin")
    result = shell(command, status=2 if command.startswith("anywarp ") else 1)
    assert "would overwrite" in result.stderr
    assert {name: path.read_text() for name, path in paths.items()} == FILES


INPUTS = {
    "a.c": '#include "table"\nint main() {}\n',
    "b.c": 'asm(".data\\n.incbin \\"blob\\"\\n.text");\n',
    "table": "int t[1];\n",
    "blob": "bytes",
    "flags": "-DA\n",
    "exports": "{ global: *; };\n",
    "mapping": "-Map=exports\n",
}
LINK = "anywarp-nvcc -shared a.c b.c @flags -Xlinker --version-script=exports"


@pytest.mark.parametrize(
    "command",
    [
        f"{LINK} -o flags",
        f"{LINK} -o blob",
        f"{LINK} -o exports",
        f"{LINK} && {LINK} -o exports",  # from the cache
        f"{LINK} -MD -MF exports",
        f"{LINK} -Xlinker -Map=exports",
        f"{LINK} -Xlinker @mapping",
        "anywarp-nvcc -c a.c -Xcompiler -ftime-trace=table",
        "anywarp-nvcc -E b.c a.c -MD -MF table",
    ],
)
def test_no_output_replaces_an_input(shell, write, command):
    paths = {name: write(name, text) for name, text in INPUTS.items()}
    assert "would overwrite the input" in shell(command, status=1).stderr
    assert {name: path.read_text() for name, path in paths.items()} == INPUTS


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("out", b"anything", b"\x7fELF"),
        ("empty.cpp", b"", b"text"),
        ("slip.cu", b"\x7fELF", b"\x7fELF"),
        ("a.cpp", b'# 1 "a.cu"\n#define A', b'# 1 "b.cu"\n'),
        ("a.cpp", b'__asm__(\n"old', b'__asm__(\n"new'),
        ("rules.inc", b"a.o: a.cu", b"a.o: a.cu b.h"),
    ],
)
def test_an_earlier_output_is_replaced(write, name, old, new):
    path = write(name, old)
    outputs.write_output(str(path), new)
    assert path.read_bytes() == new


def test_preprocessed_text_replaces_no_other_source(write):
    with pytest.raises(AnywarpError, match="would overwrite source code"):
        outputs.write_output(str(write("wide", "#define A".encode("utf-16"))), b'# 1 "a.cu"\n')


def test_control_characters_do_not_reach_the_terminal(shell, write):
    name = "a\x1b[2J\x9b.cu"
    write(
        name,
        """#warning \x1b[2J
        __global__ void k(int* p) { if (__any_sync(0xffffffff, 1)) __trap(); /* \x1b[2J \a */ }
        int main() { k<<<1, 64>>>(0); return cudaDeviceSynchronize(); }""",
    )
    commands = ["run -v", "check", "sanitize", "profile", "inspect", "run -o"]
    result = shell("".join(f"anywarp {c} {shlex.quote(name)} 2>&1 || true\n" for c in commands))
    assert result.stdout.count("a?[2J?.cu") >= len(commands)
    assert result.stdout.replace("\n", "").isprintable()


def test_a_patch_quotes_names_as_git_does(shell, write):
    bug = "__global__ void k(int* p) { *p = __any_sync(0xffffffff, *p); }\n"
    path = write('a\x1b[2J\x9b\t"é.cu', bug)
    patch = shell("anywarp check . --diff | tee patch; git apply patch").stdout
    assert patch.startswith(r'--- "a/a\033[2J\302\233\t\"\303\251.cu"' + "\n")
    assert path.read_text() != bug

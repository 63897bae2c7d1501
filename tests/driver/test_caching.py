"""A cached run must print what a fresh build would. Most cases use C, which is quick to build."""

import subprocess

import pytest

PRINT_VALUE = '#include <stdio.h>\n{}\nint main() {{ printf("%d", VALUE); }}\n'


@pytest.fixture
def run(anywarp):
    """What `main.c` prints, and whether it was cached or built."""

    def run_main(*flags, **settings):
        result = anywarp("run", "main.c", "-v", *flags, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout, "cached" if "anywarp: cached" in result.stderr else "built"

    return run_main


def test_a_hit_replays_warnings_and_loads_nothing_heavy(anywarp, write):
    write("a.cu", "#warning mind the gap\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }")
    first = anywarp("run", "a.cu", "-v")
    second = anywarp("run", "a.cu", "-v", env={"PYTHONPROFILEIMPORTTIME": "1"})
    for result, origin in ((first, "built"), (second, "cached")):
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("warning: mind the gap") == 1
        assert f"anywarp: {origin}" in result.stderr
        assert "kernel k: simd" in result.stderr
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}
    assert "anywarp.driver.build" in imported
    assert not imported & {"anywarp.compiler.ir.llvm", "numpy", "rich", "shutil", "subprocess"}


@pytest.mark.sweep
def test_a_header_that_only_the_device_pass_reads_counts(anywarp, write):
    write(
        "a.cu",
        """
        #include <cstdio>
        #ifdef __CUDA_ARCH__
        #include "value.h"
        #else
        #define VALUE 0
        #endif
        __global__ void k() { printf("%d", VALUE); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }
        """,
    )
    for value in "12":
        write("value.h", f"#define VALUE {value}")
        assert anywarp("run", "a.cu").stdout == value


def test_edits_and_flags_are_seen(run, write):
    write("main.c", PRINT_VALUE.format('#include "my $dir #1/value.h"'))
    write("my $dir #1/value.h", "#define VALUE (1 + N)")
    assert [run("-DN=0"), run("-DN=0")] == [("1", "built"), ("1", "cached")]
    assert run("-DN=1") == ("2", "built")
    write("my $dir #1/value.h", "#define VALUE (5 + N)")
    assert run("-DN=0") == ("5", "built")


def test_a_new_header_earlier_on_the_path_is_seen(run, write):
    write("main.c", PRINT_VALUE.format('#include "lib/value.h"'))
    for value, folder in enumerate(["second", "first", "."]):
        write(f"{folder}/lib/value.h", f"#define VALUE {value}")
        assert run("-Ifirst", "-I./second/") == (str(value), "built")


def test_a_header_that_was_only_asked_about_is_seen(run, write):
    choice = '#if __has_include("tuning.h")\n#define VALUE 1\n#else\n#define VALUE 0\n#endif'
    write("main.c", PRINT_VALUE.format(choice))
    assert run() == ("0", "built")
    write("tuning.h", "")
    assert run() == ("1", "built")


def test_the_include_path_in_the_environment_counts(run, write):
    write("main.c", PRINT_VALUE.format("#include <value.h>"))
    for value in "12":
        header = write(f"dir{value}/value.h", f"#define VALUE {value}")
        assert run(env={"CPATH": header.parent}) == (value, "built")


def test_a_program_that_holds_its_build_time_is_not_kept(run, write):
    write("main.c", PRINT_VALUE.format("#define GLUE(a, b) a##b"))
    flag = "-DVALUE=(int)sizeof GLUE(__TI, ME__)"
    assert [run(flag), run(flag)] == [("9", "built")] * 2


def test_a_link_that_writes_a_file_of_its_own_is_not_kept(run, write, tmp_path):
    write("main.c", PRINT_VALUE.format("#define VALUE 1"))
    for _ in range(2):
        assert run("-Wl,-Map=map") == ("1", "built")
        (tmp_path / "map").unlink()


FROM_ASSEMBLY = 'asm(".data\\nblob: {}\\n.text"); extern char blob[];\n#define VALUE *blob'
ASKED_ABOUT = '#define NAME "sub/x"\n#if __has_include(NAME)\n#define VALUE 2\n#else\n'
#: The source, the flags, and the command that gives VALUE the value $V.
HIDDEN_INPUTS = {
    "incbin": (FROM_ASSEMBLY.format('.incbin \\"x\\"'), "", r'printf "\\$V" > x'),
    "assembler's include": (FROM_ASSEMBLY.format('.include \\"x\\"'), "", "echo .byte $V > x"),
    "has_include": (
        ASKED_ABOUT + "#define VALUE 1\n#endif",
        "",
        "[ $V = 1 ] || (mkdir sub; : > sub/x)",
    ),
    "dangling link": (
        ASKED_ABOUT + "#define VALUE 1\n#endif",
        "",
        "if [ $V = 1 ]; then mkdir sub; ln -s ../y sub/x; else : > y; fi",
    ),
    "copy in place of a link": (
        'char t[] = ""\n#include "x"\n#include "y"\n;\n#define VALUE (int)sizeof t - 1',
        "",
        r"""[ $V = 2 ] && rm y && cp x y || { printf '#pragma once\n"a"' > x; ln -s x y; }""",
    ),
    "response file": ("", "-Xcompiler @x", "echo @y > x; echo -DVALUE=$V > y"),
    "linker's response file": (
        "int one = 1, two = 2; extern int chosen;\n#define VALUE chosen",
        "-Xlinker @x",
        "[ $V = 1 ] && N=one || N=two; echo --defsym=chosen=$N > x",
    ),
    "thin archive": (
        "int f();\n#define VALUE f()",
        "-L. -lf",
        (
            'echo "int f() { return $V; }" > f.c; anywarp-clang -c f.c; '
            "[ $V = 2 ] || ar rcT libf.a f.o"
        ),
    ),
}


@pytest.mark.parametrize("name", HIDDEN_INPUTS)
def test_whatever_a_tool_reads_counts(run, shell, write, name):
    text, flags, change = HIDDEN_INPUTS[name]
    write("main.c", PRINT_VALUE.format(text))
    for value in "12":
        shell(f"V={value}; {change}")
        assert run(*flags.split()) == (value, "built")
    assert run(*flags.split()) == ("2", "cached")


def test_new_and_changed_libraries_are_seen(run, write, toolchain):
    def make_library(folder, value):
        source = write(f"{folder}/value.c", f"int value() {{ return {value}; }}")
        command = [*toolchain.linker, "-shared", "-xc", source, "-o", "libvalue.so"]
        subprocess.run(command, cwd=source.parent, check=True)

    write("main.c", PRINT_VALUE.format("int value();\n#define VALUE value()"))
    for value, folder in enumerate(["second", "second", "first"]):
        make_library(folder, value)
        assert run("-Lfirst", "-Lsecond", "-lvalue") == (str(value), "built")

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
    assert not imported & {"llvmlite", "numpy", "rich", "rattler", "subprocess"}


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
    write("main.c", PRINT_VALUE.format("#define VALUE (int)sizeof __TIME__"))
    assert [run(), run()] == [("9", "built")] * 2


def test_new_and_changed_libraries_are_seen(run, write, toolchain):
    def make_library(folder, value):
        source = write(f"{folder}/value.c", f"int value() {{ return {value}; }}")
        command = [*toolchain.linker, "-shared", "-xc", source, "-o", "libvalue.so"]
        subprocess.run(command, cwd=source.parent, check=True)

    write("main.c", PRINT_VALUE.format("int value();\n#define VALUE value()"))
    for value, folder in enumerate(["second", "second", "first"]):
        make_library(folder, value)
        assert run("-Lfirst", "-Lsecond", "-lvalue") == (str(value), "built")

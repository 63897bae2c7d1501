"""The precompiled `cuda_runtime.h` may save time, and must change nothing else."""

import pytest

from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.frontend import precompiled
from anywarp.frontend.clang import Frontend
from anywarp.frontend.options import Source


@pytest.fixture
def device_ir(write, toolchain, tmp_path, monkeypatch):
    """`device_ir(text, *flags)` gives the IR, and whether a precompiled header was used."""
    monkeypatch.chdir(tmp_path)

    def compile_twice(text, *flags):
        options = BuildOptions()
        parse_flags(flags, options)
        frontend = Frontend(
            Source(write("a.cu", text).name, "cuda"), options.compile, toolchain, tmp_path
        )
        for _ in range(3):  # the first sight of some flags only asks for a header
            (header := tmp_path / f"{options.compile.view}.pch").unlink(missing_ok=True)
            done = frontend.device_ir()
            assert done.ok, done.messages
            if header.exists():
                break
        return done.output.read_text(), header.exists()

    return compile_twice


def test_the_ir_is_the_same_without_it(device_ir, monkeypatch):
    text = "__global__ void k(float* p) { assert(p); *p = sinf(__shfl_sync(-1, *p, LANE)); }"
    with_header, used = device_ir(text, "-DLANE=3")
    assert used
    monkeypatch.setattr(precompiled, "find", lambda *_: None)
    assert device_ir(text, "-DLANE=3") == (with_header, False)


def test_a_macro_that_the_headers_test_is_seen(device_ir):
    ir, used = device_ir("__global__ void k(int* p) { assert(p); }", "-DNDEBUG")
    assert used
    assert "assert" not in ir


def test_a_header_that_hides_one_of_its_files_is_seen(device_ir, write):
    write("mine/string.h", "#include_next <string.h>\n#define MINE 12345")
    ir, used = device_ir("__device__ int v = MINE;", "-Imine")
    assert not used
    assert "12345" in ir


def test_an_edit_to_one_of_its_files_is_seen(write, toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("ANYWARP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(precompiled, "INCLUDE_DIR", tmp_path / "include")
    flags = ["-x", "c++", "-include", "edited.h"]
    for word in ("first", "second"):
        write("include/edited.h", f"int {word}_version;")
        for _ in range(2):
            header = precompiled.find(flags, [], [], toolchain, tmp_path / "pch")
        assert f"{word}_version".encode() in header.path.read_bytes()


@pytest.mark.sweep
def test_a_header_that_clang_rejects_is_passed_over(device_ir, write, monkeypatch):
    damaged = precompiled.Header(write("damaged.pch", "not a header"), [])
    monkeypatch.setattr(precompiled, "find", lambda *_: damaged)
    assert "12345" in device_ir("__device__ int v = 12345;")[0]

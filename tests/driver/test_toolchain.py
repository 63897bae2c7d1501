import os
from pathlib import Path

import pytest

from anywarp.frontend import nvidia
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import cccl, conda, find_toolchain


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """No clang, an empty cache, and a package channel that is an absent folder."""
    monkeypatch.delenv("ANYWARP_TOOLCHAIN", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("ANYWARP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ANYWARP_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())


@pytest.mark.usefixtures("bare_machine")
def test_with_no_clang_and_no_packages_the_message_says_what_to_install(anywarp, write):
    write("bin/clang++", "#!/bin/sh\necho clang version 14.0.6").chmod(0o755)
    result = anywarp("setup")
    assert result.returncode == 2
    assert "clang++ is version 14.0.6" in result.stderr
    assert "apt install clang-22 lld-22 g++" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.usefixtures("bare_machine")
def test_a_clang_that_cannot_build_cpp_is_passed_over(write, tmp_path, monkeypatch):
    script = "#!/bin/sh\necho clang version 22.1.0; echo 'error: no cstdio'; [ $1 = --version ]"
    for name in ("clang++", "ld.lld"):
        write(f"bin/{name}", script).chmod(0o755)
    monkeypatch.setenv("ANYWARP_TOOLCHAIN", str(tmp_path))
    with pytest.raises(AnywarpError, match=r"cannot build C\+\+: no cstdio"):
        find_toolchain()


def test_llvm_is_found_behind_a_script_that_starts_clang(write, tmp_path, monkeypatch):
    real = find_toolchain()
    write("bin/clang++", f'#!/bin/sh\nexec {" ".join(real.compiler)} "$@"').chmod(0o755)
    (tmp_path / "bin/ld.lld").symlink_to(real.lld)
    monkeypatch.setenv("ANYWARP_TOOLCHAIN", str(tmp_path))
    assert find_toolchain().llvm == real.llvm


@pytest.mark.usefixtures("bare_machine")
def test_a_clang_with_no_shared_llvm_is_passed_over(write, tmp_path, monkeypatch):
    for name in ("clang++", "ld.lld"):
        write(f"bin/{name}", "#!/bin/sh\necho clang version 22.1.0").chmod(0o755)
    monkeypatch.setenv("ANYWARP_TOOLCHAIN", str(tmp_path))
    with pytest.raises(AnywarpError, match="no shared libLLVM"):
        find_toolchain()


@pytest.mark.usefixtures("bare_machine")
def test_an_interrupted_install_is_not_taken_for_a_whole_one(write, tmp_path):
    leftover = write("prefix/bin/clang++", "half written")
    assert not conda.is_installed(tmp_path / "prefix")
    with pytest.raises(conda.InstallError):
        conda.install(["clangxx"], tmp_path / "prefix")
    assert not leftover.exists()
    assert not conda.is_installed(tmp_path / "prefix")


@pytest.mark.usefixtures("bare_machine")
def test_cccl_that_cannot_be_fetched_is_explained():
    with pytest.raises(AnywarpError, match=r"CCCL, which could not be fetched(?s:.*)anywarp setup"):
        cccl.install()
    assert not cccl.is_installed()


def test_a_toolkit_among_the_system_headers_is_masked(write, tmp_path):
    for name in ("crt/host_config.h", "cublas_v2.h", "stdio.h"):
        write(f"include/{name}", "")
    _, masks = nvidia.hide_headers([str(tmp_path / "include")], tmp_path / "masks")
    assert os.listdir(masks) == ["cublas_v2.h"]
    assert Path(masks, "cublas_v2.h").read_text().startswith("#error")

import sys

import pytest

from anywarp.support.toolchain import gpu_libraries


@pytest.fixture(autouse=True, scope="session")
def amd_libraries():
    """Otherwise whichever build comes first would say on stderr that it fetches them."""
    gpu_libraries.install("amd")


@pytest.fixture(scope="session")
def clang():
    """The command `anywarp-clang`, of the package under test."""
    return (sys.executable, "-c", "from anywarp.cli.compiler import clang; clang()")

import pytest

from anywarp.toolchain import gpu_libraries


@pytest.fixture(autouse=True, scope="session")
def amd_libraries():
    """Otherwise whichever build comes first would say on stderr that it fetches them."""
    gpu_libraries.install("amd")

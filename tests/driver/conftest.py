import pytest

from anywarp.toolchain import find_toolchain


@pytest.fixture
def write(tmp_path):
    """`write(name, content)` makes a file in the folder that commands run in."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def toolchain():
    return find_toolchain()

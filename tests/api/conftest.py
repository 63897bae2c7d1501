from pathlib import Path

import pytest

import anywarp


@pytest.fixture(scope="session")
def kernels_path():
    return Path(__file__).with_name("kernels.cu")


@pytest.fixture
def module(kernels_path):
    return anywarp.Module(kernels_path, device="cpu32")

"""`anywarp inspect`, and what a program says when none of its images can run."""

import json
import lzma
import platform
import random
import re
from pathlib import Path

import pytest

from anywarp.compiler.ir.llvm import host_machine
from anywarp.objects import container
from anywarp.objects.inventory import list_images
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import NATIVE_DIR
from anywarp.targets import processors

RELEASED = lzma.decompress(
    Path(__file__).with_name("linking").joinpath("released.o.xz").read_bytes()
)
CONTAINER = RELEASED.index(b"ANYWARP\0")
IMAGE = RELEASED.replace(b"ANYWARP\0\1", b"ANYWARP\0" + bytes([container.VERSION]))
FOREIGN = IMAGE.replace(b".anywarp_images\0", b".something_else\0")

PROGRAM = """\
__global__ void plain(int* p) { *p = warpSize; }
__global__ void grows(int* p) {
  *(int**)p = (int*)alloca(*p);
}
int main() {
  plain<<<1, 1>>>(nullptr);
  return cudaGetLastError() == cudaErrorNoKernelImageForDevice ? 9 : 0;
}
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the baselines are x86-64's")
def test_a_fat_program_is_listed_and_refuses_what_it_cannot_run(shell, write, tmp_path):
    write("a.cu", PROGRAM)
    shell("anywarp-nvcc --processor x86-64-v2 -s a.cu")
    text = shell("anywarp inspect a.out").stdout
    assert "cpu64: warp size 32 (emulated), for the processor x86-64-v2" in text
    assert re.search(r"kernel grows: threads \(a.cu:3:\d+: it allocates stack", text)
    images = json.loads(shell("anywarp inspect --format json a.out").stdout)["images"]
    assert [(image["device"], image["mode"]) for image in images] == [
        ("cpu32", "native"),
        ("cpu64", "emulated"),
    ]
    assert [kernel["executor"] for kernel in images[0]["kernels"]] == ["simd", "threads"]

    errors = shell("ANYWARP_DEVICE=cpu16 ./a.out", 9).stderr
    assert "no code for the device `cpu16`; it holds cpu32, cpu64" in errors

    # The runtime must find lacking just what LLVM does, so the image is made to need each in turn.
    program, needs = (tmp_path / "a.out").read_bytes(), " ".join(images[0]["needs"]).encode()
    present = host_machine().features.split(",")
    for name in processors.FEATURES:
        write("a.out", program.replace(needs, name.encode().ljust(len(needs), b"\0")))
        is_there = f"+{name}" in present
        errors = shell("./a.out", 0 if is_there else 9).stderr
        assert is_there or f"instructions that this one lacks: {name}\nhelp:" in errors


def test_the_runtime_can_test_for_every_feature():
    source = (NATIVE_DIR / "runtime" / "cpu" / "instructions.cpp").read_text()
    assert sorted(re.findall(r'\{"([\w.]+)", ', source)) == sorted(processors.FEATURES)


def _member(name, data):
    return f"{name:48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)


@pytest.fixture
def relocatable(shell, write, tmp_path):
    write("callee.cu", "__device__ int width() { return warpSize; }")
    shell("anywarp-nvcc -dc --offload-arch=cpu64 callee.cu")
    return (tmp_path / "callee.o").read_bytes()


def test_an_archive_is_listed_by_member(write, relocatable):
    long_name = "a-name-of-more-than-sixteen-bytes.o"
    members = _member("//", f"{long_name}/\n".encode()), _member("/0", IMAGE), _member("x/", b"odd")
    path = write("lib.a", b"!<arch>\n" + b"".join(members) + _member("callee.o/", relocatable))
    listed = [(image.object, image.form) for image in list_images(str(path))]
    assert listed[0] == (f"{path}({long_name})", "finished")
    assert listed[-1] == (f"{path}(callee.o)", "relocatable")


def _patched(data, offset, patch):
    return data[:offset] + patch + data[offset + len(patch) :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a program, a library or an object"),
        (b"int main() {}", "is not a program, a library or an object"),
        (b"!<arch>\n", "holds no device code"),
        (b"!<arch>\n" + _member("a.o/", IMAGE)[:-100], "is truncated"),
        (IMAGE[:-1], "is truncated"),
        (IMAGE[:20], "is truncated"),
        (_patched(IMAGE, 4, b"\1"), "not for a 64-bit"),
        (FOREIGN.replace(b".nv_fatbin\0", b".something\0"), "holds no device code"),
        (FOREIGN, "NVIDIA's toolkit"),
        (RELEASED, "another version of anywarp"),
        (_patched(IMAGE, CONTAINER + 16, b"\xff\xff\xff"), "images is truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_truncated_and_older_files_are_refused(write, content, message):
    with pytest.raises(AnywarpError, match=message):
        list_images(str(write("file", content)))


@pytest.mark.parametrize("kind", ["finished", "relocatable"])
def test_damage_gives_only_our_errors(write, relocatable, kind):
    intact = IMAGE if kind == "finished" else relocatable
    chance = random.Random(0)
    for _ in range(500):
        damage = bytes([chance.choice([0, 255, chance.randrange(256)])]) * chance.choice([1, 8])
        path = write("file", _patched(intact, chance.randrange(len(intact)), damage))
        try:
            list_images(str(path))
        except AnywarpError:
            continue

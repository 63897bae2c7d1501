import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anywarp.compiler.options import KernelReport
from anywarp.objects import container
from anywarp.support.diagnostics import AnywarpError, Location

KERNELS = (
    KernelReport("_Z3sumPi", "sum", "simd", lanes=32),
    KernelReport("_Z4lockv", "lock", "threads", reason="spins", location=Location("é.cu", 4, 2)),
)
ENTRIES = [
    container.ContainerEntry(
        "cpu32", container.EntryKind.CPU_SHARED_OBJECT, 32, b"odd length!", KERNELS
    ),
    container.ContainerEntry("cpu64", container.EntryKind.CPU_SHARED_OBJECT, 16, b"\0\1\2", ()),
]
PACKED = container.pack(ENTRIES)


def test_entries_survive_a_round_trip():
    assert container.unpack(PACKED + b"the next object's") == ENTRIES


def test_layout_is_the_one_that_the_runtime_reads():
    assert struct.unpack_from("<8sIIQ", PACKED) == (b"ANYWARP\0", 3, 2, len(PACKED))
    device, kind, warp_size, offset, size = struct.unpack_from("<32sIIQQ", PACKED, 24 + 72)
    assert (device, kind, warp_size) == (b"cpu64".ljust(32, b"\0"), 1, 16)
    assert PACKED[offset : offset + size] == b"\0\1\2"
    assert offset % 16 == len(PACKED) % 16 == 0


def test_every_truncation_is_refused():
    for size in range(len(PACKED)):
        with pytest.raises(AnywarpError, match="truncated"):
            container.unpack(PACKED[:size])


@pytest.mark.parametrize(
    ("offset", "patch", "message"),
    [
        (0, b"\x7fELF", "not a container"),
        (8, b"\1", "another version of anywarp"),
        (12, b"\xff\xff", "truncated"),
        (24 + 32, b"\x63", "damaged"),
        (PACKED.index(b'{"kernels"'), b"]", "damaged"),
    ],
)
def test_foreign_newer_and_damaged_containers_are_refused(offset, patch, message):
    with pytest.raises(AnywarpError, match=message):
        container.unpack(PACKED[:offset] + patch + PACKED[offset + len(patch) :])


@given(st.lists(st.tuples(st.integers(0, len(PACKED) - 1), st.integers(0, 255)), max_size=4))
def test_any_damage_gives_entries_or_a_clear_error(patches):
    damaged = bytearray(PACKED)
    for offset, byte in patches:
        damaged[offset] = byte
    try:
        entries = container.unpack(bytes(damaged))
    except AnywarpError as error:
        assert "images" in str(error) or "another version" in str(error)  # noqa: PT017
    else:
        assert all(isinstance(entry, container.ContainerEntry) for entry in entries)

import os
import time

import pytest

from anywarp.support.cache import directories, inputs, store

NOTHING = {"files": {}, "absent": {}}
PRODUCT = store.Product(b"code\nwith\nlines", {"warnings": "é"})


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYWARP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path / "cache"


def entry(root, key):
    (path,) = root.glob(f"*/{key}")
    return path


def test_a_saved_product_comes_back():
    store.save("a", PRODUCT, NOTHING)
    assert (store.load("a"), store.load("b")) == (PRODUCT, None)


def test_any_damage_is_a_miss(root):
    store.save("a", PRODUCT, NOTHING)
    path = entry(root, "a")
    good = path.read_bytes()
    for at in range(len(good)):
        for damaged in (good[:at], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]):
            path.write_bytes(damaged)
            assert store.load("a") is None


def test_the_least_recently_used_entries_make_room(root, monkeypatch):
    monkeypatch.setenv("ANYWARP_CACHE_MB", "1")
    large = store.Product(bytes(400_000))
    for age, key in enumerate("ab"):
        store.save(key, large, NOTHING)
        os.utime(entry(root, key), (age, age))
    assert store.load("a")
    store.save("c", large, NOTHING)
    assert [key for key in "abc" if store.load(key)] == ["a", "c"]


def test_entries_are_listed_only_when_they_may_be_too_many(root, monkeypatch):
    monkeypatch.setenv("ANYWARP_CACHE_MB", "1")
    listings, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listings.append(path) or scandir(path))
    for key in range(600):
        store.save(str(key), PRODUCT, NOTHING)
    assert len(listings) < 20
    assert 200 < len(list(entry(root, "599").parent.iterdir())) <= 256


def test_an_unwritable_cache_has_a_private_stand_in(root):
    root.write_text("a file, which not even root can use as a folder")
    store.save("a", PRODUCT, NOTHING)
    assert store.load("a") == PRODUCT
    directories.writable_root().chmod(0o777)
    assert (directories.writable_root(), store.load("a")) == (None, None)
    store.save("b", PRODUCT, NOTHING)
    assert store.load("b") is None


def test_only_a_change_of_content_makes_an_input_stale(write):
    header = write("a.h", "one")
    used = inputs.record([str(header)], [], time.time_ns())
    header.write_text("one")
    assert inputs.unchanged(used)
    before = header.stat()
    header.write_text("two")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not inputs.unchanged(used)
    header.unlink()
    assert not inputs.unchanged(used)


def test_a_file_edited_during_the_build_is_not_recorded(write):
    header = write("a.h", "one")
    assert inputs.record([str(header)], [], header.stat().st_ctime_ns - 1) is None


def test_a_file_that_appears_where_one_was_sought_is_noticed(write, tmp_path):
    write("inc/sub/other.h", "")
    used = inputs.record([], [f"{tmp_path}/inc/sub/a.h"], time.time_ns())
    write("inc/sub/unrelated.h", "")
    assert inputs.unchanged(used)
    write("inc/sub/a.h", "")
    assert not inputs.unchanged(used)

"""The results of build steps, kept by key.

An entry is one file: a checksum line, a line of JSON, then the product. It is written aside and
renamed, so readers need no lock. Whatever goes wrong with an entry, the answer is a miss.
`native/runtime/cpu/kernel_cache.cpp` reads entries too.
"""

from __future__ import annotations

import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from anywarp.support import outputs
from anywarp.support.cache import directories, inputs
from anywarp.support.diagnostics import AnywarpError

_FOLDER: Final = "builds-1"  # the number is the version of the entries' layout
_DEFAULT_MEGABYTES: Final = 1024
#: A file with a byte for each block that the entries may take up. `trim` seldom has to list them.
_TALLY: Final = "builds-1.tally"
_BLOCK: Final = 4096


@dataclass(frozen=True, slots=True)
class Product:
    data: bytes
    notes: dict[str, Any] = field(default_factory=dict)  # any JSON, such as warnings to replay


def key(*parts: object) -> str:
    """The key for a step that depends on `parts`, each of which has a stable `repr`."""
    return inputs.digest(ascii(parts).encode())


def load(key: str) -> Product | None:
    for root in directories.readable_roots():
        if product := _read(root / _FOLDER / key):
            return product
    return None


def save(key: str, product: Product, used: inputs.Inputs | None) -> None:
    """Keep `product` for as long as `used` holds. A product of unknown inputs is not kept."""
    add(key, product, used)
    trim()


def add(key: str, product: Product, used: inputs.Inputs | None) -> None:
    """`save`, for a caller that has many products and will `trim` once."""
    root = directories.writable_root()
    if root is None or used is None:
        return
    line = json.dumps({"inputs": used, "notes": product.notes}).encode() + b"\n"
    folder = root / _FOLDER
    aside = folder / f"{key}.{os.urandom(8).hex()}"
    with suppress(OSError):  # a full disk costs only the next build's time
        try:
            folder.mkdir(exist_ok=True)
            aside.write_bytes(_checksum(line, product.data) + line + product.data)
            aside.replace(folder / key)
        finally:
            aside.unlink(missing_ok=True)
        with open(os.open(root / _TALLY, os.O_WRONLY | os.O_APPEND), "wb") as tally:
            tally.write(bytes(_blocks(len(line) + len(product.data))))


def trim() -> None:
    """Remove the least recently used entries, if there are more than the limit allows."""
    limit = _size_limit() // _BLOCK
    if root := directories.writable_root():
        tally = root / _TALLY
        with suppress(OSError):
            if not tally.exists() or tally.stat().st_size > limit:
                tally.write_bytes(bytes(_trim(root / _FOLDER, limit * 7 // 8)))


def _read(path: Path) -> Product | None:
    try:
        with open(path, "rb") as entry:  # in parts, so that a large product is not copied about
            checksum, line, data = entry.readline(), entry.readline(), entry.read()
    except OSError:
        return None
    if checksum != _checksum(line, data):
        return None
    header = json.loads(line)
    if not inputs.unchanged(header["inputs"]):
        return None
    outputs.protect(header["inputs"]["files"])
    with suppress(OSError):
        os.utime(path)  # the least recently used entries go first
    return Product(data, header["notes"])


def _checksum(line: bytes, data: bytes) -> bytes:
    return b"%d %08x\n" % (len(line) + len(data), zlib.crc32(data, zlib.crc32(line)))


def _size_limit() -> int:
    text = os.environ.get("ANYWARP_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not text.isdecimal():
        raise AnywarpError(f"ANYWARP_CACHE_MB is '{text}', which is not a number of megabytes")
    return int(text) << 20


def _blocks(size: int) -> int:
    return size // _BLOCK + 1


def _trim(folder: Path, limit: int) -> int:
    """Keep the newest entries that fit in `limit` blocks. Returns the blocks that they take."""
    entries = []
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):  # another process is trimming too
            status = entry.stat()
            entries.append((status.st_mtime_ns, _blocks(status.st_size), entry.path))
    total = kept = 0
    for _, blocks, path in sorted(entries, reverse=True):
        total += blocks
        if total > limit:
            Path(path).unlink(missing_ok=True)
        else:
            kept = total
    return kept

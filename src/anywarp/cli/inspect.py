"""`anywarp inspect`: what device code a file holds."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from anywarp.cli.parser import Parser
from anywarp.objects.inventory import ListedImage, ListedKernel, list_images


def main(arguments: list[str]) -> None:
    summary = "List the images in a program, a library or an object, and how each kernel runs."
    parser = Parser("anywarp inspect", summary)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    chosen = parser.parse_args(arguments)
    images = list_images(chosen.file)
    if chosen.format == "json":
        print(json.dumps({"images": [asdict(image) for image in images]}, indent=2))
    else:
        print("\n".join(_lines(images)) or f"{chosen.file}: no kernels or device variables")


def _lines(images: Sequence[ListedImage]) -> Iterator[str]:
    for label, held in groupby(images, lambda image: image.object):
        yield f"{label}:"
        for image in held:
            yield f"  {image.device}: {_summary(image)}"
            for kernel in image.kernels:
                yield f"    {_kernel(kernel, image.mode == 'mixed')}"


def _summary(image: ListedImage) -> str:
    parts = ["mixed modes" if image.mode == "mixed" else _width(image)]
    parts += [image.form] * (image.form != "finished")
    parts += [f"for the processor {image.processor}"] * bool(image.processor)
    return ", ".join([*parts, f"{image.bytes:,} bytes"])


def _kernel(kernel: ListedKernel, with_width: bool) -> str:
    parts = [_width(kernel)] * with_width
    if kernel.executor:
        why = ": ".join(str(part) for part in (kernel.location, kernel.reason) if part)
        parts.append(f"{kernel.executor} ({why})" if why else kernel.executor)
    if kernel.lanes:
        parts.append(f"{kernel.lanes} lanes")
    return f"kernel {kernel.name}" + (f": {', '.join(parts)}" if parts else "")


def _width(owner: ListedImage | ListedKernel) -> str:
    return f"warp size {owner.warp_size} ({owner.mode})"

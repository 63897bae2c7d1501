"""Overlap the steps of a build. They wait on other processes, so threads are enough."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def gather(tasks: Iterable[Callable[[], T]]) -> list[T]:
    """Each task's result. If some fail, the first in order is raised, whichever failed soonest."""
    first, *others = tasks
    with ThreadPoolExecutor() as pool:
        try:
            futures = [pool.submit(task) for task in others]
            return [first(), *(future.result() for future in futures)]
        finally:
            pool.shutdown(cancel_futures=True)

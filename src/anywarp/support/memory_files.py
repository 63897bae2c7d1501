"""Files that are in no folder, and so need no cleaning up."""

import os


def memory_file(name: str) -> int:
    """The descriptor of a file that is in no folder."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name)
    import ctypes  # conda's Python is built for a C library that lacks the call

    close_on_exec = 1
    create = ctypes.CDLL(None, use_errno=True).memfd_create
    if (descriptor := int(create(os.fsencode(name), close_on_exec))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor

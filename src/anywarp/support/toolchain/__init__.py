"""clang and lld: the system's if they will do, else a copy of our own in the user's cache."""

from anywarp.support.toolchain.find import find_toolchain
from anywarp.support.toolchain.model import Toolchain

__all__ = ["Toolchain", "find_toolchain"]

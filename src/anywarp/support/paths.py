"""Where the files that ship with anywarp are."""

from pathlib import Path
from typing import Final

PACKAGE_DIR: Final = Path(__file__).parent.parent
INCLUDE_DIR: Final = PACKAGE_DIR / "include"
NATIVE_DIR: Final = PACKAGE_DIR / "native"

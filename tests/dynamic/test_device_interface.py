"""What the checker and the counter rely on in programs that earlier releases built."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_device_keeps_the_functions_that_tools_call_in_old_programs():
    """A tool reaches them by their places in the table of virtual functions."""
    header = (ROOT / "src/anywarp/runtime/device.h").read_text()
    declared = re.findall(r"virtual [^(]*?([~\w]+)\(", header.partition("class Device {")[2])
    assert declared[:5] == ["~Device", "processor_count", "memory_usage", "allocate", "release"]

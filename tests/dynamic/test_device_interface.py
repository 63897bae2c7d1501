"""What the checker and the counter rely on in programs that earlier releases built.

A tool and a program's runtime reach each other's virtual functions by their places in the table.
"""

import re
from pathlib import Path

RUNTIME = Path(__file__).parents[2] / "src/anywarp/runtime"


def virtual_functions(header, name):
    body = (RUNTIME / header).read_text().partition(f"class {name} {{")[2]
    return re.findall(r"virtual [^(]*?([~\w]+)\(", body)


def test_a_device_keeps_the_functions_that_tools_call_in_old_programs():
    declared = virtual_functions("device.h", "Device")
    assert declared[:5] == ["~Device", "processor_count", "memory_usage", "allocate", "release"]


def test_an_observer_keeps_the_events_that_old_programs_call():
    released = """
        allocate release adopted removed moved synchronized image_loaded launch_requested
        launch_submitted launch_started launch_ended reverses_warps calling returned width_told
        launch_paused launch_resumed routine_called routine_uses"""
    order = released.split()
    assert virtual_functions("observer.h", "Observer")[: len(order)] == order

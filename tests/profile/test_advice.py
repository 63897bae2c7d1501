"""The remedy that goes with a line's counters."""

import pytest

from anywarp.targets.gpus.architectures import ARCHITECTURES
from anywarp.tools.profile.advice import _global
from anywarp.tools.profile.counters import Counters


@pytest.mark.parametrize(
    ("sectors", "ideal", "remedy"),
    [(50, 40, "padding"), (27, 23, "padding"), (20, 10, "neighbouring"), (320, 40, "neighbouring")],
)
def test_misaligned_rows_are_told_from_strides(sectors, ideal, remedy):
    counters = Counters(
        global_load_requests=10, global_load_sectors=sectors, global_load_ideal_sectors=ideal
    )
    (advice,) = _global(None, counters, "load", ARCHITECTURES["sm_90"])
    assert remedy in advice.remedy

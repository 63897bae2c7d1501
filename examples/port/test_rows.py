"""The kernel against NumPy. The fixture `warp` runs this at each warp size, in each mode."""

from pathlib import Path

import numpy as np


def test_row_stats(warp):
    rows, columns = 13, 101
    values = np.random.default_rng(0).integers(0, 100, (rows, columns)).astype(np.float32)
    means, above = np.zeros(rows, np.float32), np.zeros(rows, np.int32)
    kernel = warp.module(Path(__file__).with_name("rows.cu"))["row_stats"]
    kernel[rows, warp.size](values, rows, columns, means, above)
    np.testing.assert_allclose(means, values.mean(axis=1), rtol=1e-6)
    np.testing.assert_array_equal(above, (values > means[:, None]).sum(axis=1))

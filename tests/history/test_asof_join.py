import numpy as np
import pytest

from npvplan.history.joins import _latest


@pytest.mark.parametrize("vendor_rows", [0, 1, 300])
def test_the_latest_row_matches_a_naive_loop_with_ties_blank_keys_and_unsorted_records(vendor_rows):
    rng = np.random.default_rng(0)
    ours, asked = rng.integers(-1, 8, 200), rng.integers(-3, 12, 200)
    asked[:5] = np.datetime64("NaT", "us").view(np.int64)
    key, known = rng.integers(6, size=vendor_rows), rng.integers(10, size=vendor_rows)
    order = np.lexsort((known, key))
    key, known = key[order], known[order]
    expected = [
        max((row for row in range(vendor_rows) if key[row] == wanted and known[row] <= time), default=-1)
        for wanted, time in zip(ours, asked, strict=True)
    ]
    assert _latest(ours, asked, key, known).tolist() == expected

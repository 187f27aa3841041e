import numpy as np
import pytest

from layeratlas.geometry import regime
from layeratlas.geometry.ranges import clear_scales, clear_vocabularies, regime_at, shared_scales


def clear(name):
    return None if name == "transition" else name


@pytest.mark.parametrize("total", [3, 17, 48])
def test_the_ranges_hold_exactly_the_clear_designs(total):
    for words in range(1, total + 1):
        for k in range(2, total):
            found = regime(total, words, k)
            assert regime_at(clear_scales(found.m, total), k) == clear(found.name)
            assert regime_at(clear_vocabularies(total, k), words) == clear(found.name)


def test_shared_scales_agree_with_counting_the_points():
    rng = np.random.default_rng(0)
    for _ in range(40):
        groups = [np.minimum(rng.zipf(1.6, rng.integers(1, 12)), 90) for _ in range(2)]
        each_m = [np.repeat(counts, counts) for counts in groups]
        ranges = shared_scales(groups)
        for k in range(2, 200):
            local = all(20 * (k < m).sum() >= 19 * len(m) for m in each_m)
            far = all(k < len(m) and 20 * (k > 2 * m - 2).sum() >= 19 * len(m) for m in each_m)
            assert regime_at(ranges, k) == ("local" if local else "global" if far else None)

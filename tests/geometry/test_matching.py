import numpy as np
import pytest

from layeratlas.geometry.matching import draw_counts, matched_counts


def test_no_other_n_and_m_keep_more_samples():
    rng = np.random.default_rng(0)
    for _ in range(100):
        groups = [rng.integers(1, 15, rng.integers(1, 10)) for _ in range(3)]
        possible = [(min((g >= m).sum() for g in groups), m) for m in range(1, 15)]
        n, m = max(possible, key=lambda pair: (pair[0] * pair[1], pair[0]))
        assert matched_counts(groups).tolist() == [m] * n


def test_a_given_m_and_uneven_counts():
    groups = [np.array([1, 9, 4]), np.array([5, 5, 2, 2])]
    assert matched_counts(groups, m=2).tolist() == [2, 2]
    assert matched_counts(groups, uneven=True).tolist() == [5, 4, 1]
    with pytest.raises(ValueError, match="5 at most"):
        matched_counts(groups, m=6)


@pytest.mark.parametrize("uneven", [False, True])
def test_a_draw_has_the_wanted_counts(uneven):
    rng = np.random.default_rng(1)
    for _ in range(50):
        counts = rng.integers(1, 15, 8)
        wanted = matched_counts([counts, rng.integers(1, 15, 6)], uneven=uneven)
        words = rng.permutation(np.repeat(np.arange(8), counts))
        rows = draw_counts(words, wanted, rng)
        assert (np.diff(rows) > 0).all()
        assert sorted(np.unique(words[rows], return_counts=True)[1]) == sorted(wanted)


def test_frequent_words_have_no_advantage():
    rng = np.random.default_rng(2)
    words = np.repeat([0, 1], [50, 2])
    chosen = [words[draw_counts(words, np.array([2]), rng)[0]] for _ in range(400)]
    assert np.mean(chosen) == pytest.approx(0.5, abs=0.08)

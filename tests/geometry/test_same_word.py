import numpy as np
import pytest
from clouds import manifold, plain_same_word
from hypothesis import given
from hypothesis import strategies as st

from layeratlas.geometry import intrinsic_dimension, same_word_fraction
from layeratlas.geometry.condition import measure_condition
from layeratlas.geometry.devices import Cpu
from layeratlas.geometry.dimension import requests


def test_a_case_worked_by_hand():
    X = [[0], [1], [10], [3], [11], [13]]
    # Of two neighbours each, the a's have 1, 1 and 0 of their word, and the b's 0, 1 and 1.
    assert same_word_fraction(X, list("aaabbb")) == pytest.approx(4 / 12)
    assert same_word_fraction(X, list("aaabbb"), k=1) == pytest.approx(3 / 6)


def test_words_that_share_a_point_share_its_neighbourhood():
    assert same_word_fraction(np.ones((8, 2)), list("aaaabbbb")) == pytest.approx(3 / 7)
    assert same_word_fraction(np.repeat(np.eye(2), 4, axis=0), list("aaaabbbb")) == 1


def test_one_word_gives_one_and_single_samples_give_nothing():
    assert same_word_fraction(np.eye(4), ["a"] * 4) == 1
    assert np.isnan(same_word_fraction(np.eye(4), list("abcd")))


@given(st.integers(0, 999), st.integers(2, 9), st.sampled_from([None, 1, 7, 59]), st.booleans())
def test_equals_a_plain_loop(seed, words, k, duplicated):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(60, 4)), rng.integers(words, size=60)
    X = X[rng.integers(12, size=60)] if duplicated else X + labels[:, None]
    assert same_word_fraction(X, labels, k) == pytest.approx(plain_same_word(X, labels, k))


def test_one_search_gives_what_the_separate_functions_give():
    words = np.arange(700) % 7
    X = manifold("gaussian") + np.float32(words[:, None] / 4)
    X[:10] = X[10:20]
    measured = measure_condition(X, words, requests([8, 32], ["gride", "mle"]), Cpu())
    assert measured.n_points == 690
    assert measured.fraction == pytest.approx(plain_same_word(X, words), abs=1e-4)
    found = [estimate.dimension for estimate in measured.estimates.values()]
    np.testing.assert_allclose(found, intrinsic_dimension(X, [8, 32])["dimension"], rtol=1e-5)


@pytest.mark.parametrize(
    ("labels", "k", "message"),
    [("abc", None, "shape"), (["a", None, "b", "b"], None, "missing"), ("aabb", 4, "more than 4")],
)
def test_bad_input_names_its_cause(labels, k, message):
    with pytest.raises(ValueError, match=message):
        same_word_fraction(np.eye(4), list(labels), k)

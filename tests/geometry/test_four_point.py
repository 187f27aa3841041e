from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import chisquare

from layeratlas.geometry import four_point, hyperbolicity
from layeratlas.geometry.devices import Cpu
from layeratlas.geometry.four_point import DELTA_REL_CEILING
from layeratlas.geometry.null import null_model
from layeratlas.geometry.pair_distances import DISTANCES
from layeratlas.geometry.sinks import find_sinks

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def brute_force(X, distance="euclidean"):
    X = np.asarray(X, np.float64)
    X = X - X.mean(axis=0) if distance == "centred_l2" else X
    X = X / np.linalg.norm(X, axis=1, keepdims=True) if distance.endswith("l2") else X
    D = squareform(pdist(X, "cosine" if distance == "cosine" else "euclidean"))
    sums = np.sort(
        [
            [D[a, b] + D[c, d], D[a, c] + D[b, d], D[a, d] + D[b, c]]
            for a, b, c, d in combinations(range(len(X)), 4)
        ]
    )
    return (sums[:, 2] - sums[:, 1]).max() / 2, D.max()


def test_a_line_gives_zero_and_a_square_the_ceiling():
    line = np.random.default_rng(0).normal(size=(50, 1)) * [1, 2, -3] + 7
    assert hyperbolicity(line).delta_rel == pytest.approx(0, abs=1e-9)
    square = hyperbolicity(SQUARE)
    assert (square.delta, square.diameter) == pytest.approx((np.sqrt(2) - 1, np.sqrt(2)))
    assert square.delta_rel == pytest.approx(1 - 1 / np.sqrt(2))
    assert isinstance(square.delta_rel, float)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_equals_brute_force_where_all_quadruples_fit(distance, dtype):
    X = (np.random.default_rng(0).normal(size=(3, 16, 5)) + 100).astype(dtype)
    X.flags.writeable = False
    found = hyperbolicity(X, distance=distance)
    expected = [brute_force(layer, distance) for layer in X]
    np.testing.assert_allclose(np.c_[found.delta, found.diameter], expected, rtol=1e-8)


def test_layers_together_equal_layers_alone_in_any_blocking(monkeypatch):
    X = np.random.default_rng(0).normal(size=(5, 90, 8)).astype(np.float32)
    together = hyperbolicity(X, controls=True)
    monkeypatch.setattr(Cpu, "block_elements", 500)
    alone = [hyperbolicity(layer, controls=True) for layer in X]
    for field in ("delta", "diameter", "lower_gap", "null_delta_rel"):
        np.testing.assert_allclose(getattr(together, field), [getattr(one, field) for one in alone])


@given(st.integers(0, 999), st.integers(4, 60), st.integers(-250, 250), st.floats(-1e4, 1e4))
def test_shift_rotation_and_scale_change_nothing(seed, count, exponent, shift):
    rng = np.random.default_rng(seed)
    X, (rotation, _) = rng.normal(size=(count, 6)), np.linalg.qr(rng.normal(size=(6, 6)))
    moved = hyperbolicity((X @ rotation + shift) * 10.0**exponent)
    assert moved.delta_rel == pytest.approx(hyperbolicity(X).delta_rel, abs=1e-9)
    assert moved.diameter == pytest.approx(pdist(X).max() * 10.0**exponent, rel=1e-9, abs=0)


@given(st.integers(0, 999), st.integers(4, 30), st.integers(1, 4))
def test_no_cloud_passes_the_ceiling(seed, count, width):
    X = np.random.default_rng(seed).integers(2, size=(50, count, width))
    assert np.nanmax(hyperbolicity(X).delta_rel) <= DELTA_REL_CEILING + 1e-12


def test_sampled_quadruples_are_distinct_and_uniform():
    drawn = np.hstack([four_point._distinct_quadruples(7, 30, seed) for seed in range(300)])
    sets, counts = np.unique(np.sort(drawn, axis=0), axis=1, return_counts=True)
    assert [tuple(column) for column in sets.T] == list(combinations(range(7), 4))
    assert chisquare(counts).pvalue > 0.01


def test_undefined_results_say_why():
    assert hyperbolicity(SQUARE[:3]).note == "fewer than four points"
    assert hyperbolicity(SQUARE, distance="cosine").note.startswith("a point of length zero")
    stack = hyperbolicity([np.ones((4, 2)), SQUARE], controls=True)
    assert stack.note.tolist() == ["all points coincide", None]
    assert np.isnan([stack.delta_rel[0], stack.lower_gap[0], stack.null_delta_rel[0]]).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(bad, dtype):
    X = np.ones((2, 30, 3), dtype)
    X[1, 17, 2] = bad
    with pytest.raises(ValueError, match=r"first at \(1, 17, 2\)"):
        hyperbolicity(X, controls=True)


@pytest.mark.parametrize("options", [{"quadruples": 0}, {"seed": -1}, {"distance": "taxi"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        hyperbolicity(SQUARE, **options)


@pytest.mark.parametrize("shape", [(2, 10, 30), (2, 31, 30), (2, 80, 5)])
def test_the_null_keeps_the_mean_and_the_covariance(shape):
    X = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[2] + 1) + 3
    for real, null in zip(X, null_model(*shape[1:], 0, Cpu())(X), strict=True):
        np.testing.assert_allclose(null.mean(axis=0), real.mean(axis=0))
        np.testing.assert_allclose(np.cov(null.T), np.cov(real.T), atol=1e-9)
        assert not np.allclose(null, real)


@pytest.mark.parametrize("count", [12, 50, 200])
def test_noise_falls_below_its_null_about_half_the_time(count):
    clouds = np.random.default_rng(count).normal(size=(120, count, 64))
    results = [hyperbolicity(X, 500, seed, controls=True) for seed, X in enumerate(clouds)]
    assert 0.35 < np.mean([r.delta_rel < r.null_delta_rel for r in results]) < 0.65


def test_one_sink_sends_delta_rel_to_zero_and_lower_gap_to_one():
    X = np.random.default_rng(0).normal(size=(2, 30, 64))
    X[1, 11] *= 300
    assert np.flatnonzero(find_sinks(X)).tolist() == [11]
    found = hyperbolicity(X, controls=True)
    assert found.delta_rel[1] < 0.005 < 0.05 < found.delta_rel[0]
    assert found.lower_gap[1] > 0.99

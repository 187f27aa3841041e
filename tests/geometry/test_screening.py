import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from layeratlas.geometry import four_point, hyperbolicity
from layeratlas.geometry.screening import Screen


def awkward_layers(seed, count, width):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(9, count, width))
    X[1, 0] *= 300
    X[2, :3] = 300 * X[2, 0] + 1e-4 * X[2, :3]  # Sinks that nearly coincide.
    X[3, count // 2] *= 1000  # A sink where the screen takes its centre.
    X[4] = X[4, rng.integers(count // 3, size=count)]
    X[5] += 1000
    X[6] = 100 * X[6, rng.integers(3, size=count)] + 0.01 * X[6]
    X[7] = np.sign(X[7]) + 1e-6 * X[8]  # Many gaps that only float64 tells apart.
    X[8] = np.linspace(0, 1, count)[:, None] * X[8, 0] + 1e-4 * X[8]
    return X.astype(np.float32)


@given(
    st.integers(0, 999), st.integers(64, 99), st.sampled_from([3, 64, 600]), st.integers(-30, 30)
)
def test_screening_changes_no_result(seed, count, width, exponent):
    X = awkward_layers(seed, count, width) * np.float32(10.0**exponent)
    found = hyperbolicity(X, 500, seed, controls=True, device="cpu")
    a, b, c, d = four_point._distinct_quadruples(count, 500, seed)
    for layer, D in enumerate(squareform(pdist(points)) for points in X.astype(np.float64)):
        sums = np.sort([D[a, b] + D[c, d], D[a, c] + D[b, d], D[a, d] + D[b, c]], axis=0)
        delta_rel = (sums[2] - sums[1]).max() / 2 / D.max()
        assert found.delta_rel[layer] == pytest.approx(delta_rel, rel=1e-8, abs=1e-10)
        assert found.diameter[layer] == pytest.approx(D.max(), rel=1e-12, abs=0)
    unscreened = hyperbolicity(X.astype(np.float64), 500, seed, controls=True, device="cpu")
    np.testing.assert_allclose(found.lower_gap, unscreened.lower_gap, atol=1e-7)


@pytest.mark.parametrize("width", [3, 64, 4096])
def test_the_error_bound_holds_and_settles_ordinary_layers(width):
    X = awkward_layers(0, 60, width)
    with np.errstate(all="ignore"):
        screen = Screen(X)
        roots = [squareform(pdist(points)).ravel() / np.sqrt(2) for points in X.astype(np.float64)]
        assert not (np.abs(np.sqrt(screen.halves) - roots).max(axis=1) > screen.root_error).any()
        assert np.isfinite(screen.diameters()[[0, 1, 5]]).all()
    assert np.isfinite(screen.root_error[[0, 1, 2, 5]]).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_screening_lets_no_bad_value_through(bad):
    X = awkward_layers(0, 70, 8)
    X[1, 17, 2] = bad
    with pytest.raises(ValueError, match=r"first at \(1, 17, 2\)"):
        hyperbolicity(X)

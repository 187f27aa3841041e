import numpy as np
import pytest
from clouds import MANIFOLDS, manifold, sorted_distances
from hypothesis import given
from hypothesis import strategies as st

from layeratlas.geometry import devices, neighbours
from layeratlas.geometry.devices import Cpu
from layeratlas.geometry.duplicates import distinct
from layeratlas.geometry.neighbours import nearest_neighbours


def check(X, k, indices, device=None):
    found = nearest_neighbours(X, k, indices=indices, device=device or Cpu())
    np.testing.assert_allclose(found.distances, sorted_distances(X)[:, :k], rtol=2e-3)
    if indices:
        some = np.arange(0, len(X), 7)
        steps = X[found.indices[some]].astype(np.float64) - X[some, None]
        np.testing.assert_allclose(np.linalg.norm(steps, axis=2), found.distances[some], rtol=2e-3)
        assert all(len(set(row)) == k for row in found.indices.tolist())


@pytest.mark.parametrize("indices", [False, True])
@pytest.mark.parametrize("name", MANIFOLDS)
def test_equals_brute_force_across_tiles(name, indices):
    check(manifold(name, 3603), 200, indices)


@pytest.mark.parametrize("avx2", [False, True])
def test_sorting_and_partitioning_find_the_same(monkeypatch, avx2):
    monkeypatch.setattr(devices, "_AVX2_AT_BEST", avx2)
    for indices in (False, True):
        check(manifold("gaussian", 2000), 64, indices)


@given(st.integers(2, 600), st.integers(1, 9), st.floats(0, 1), st.booleans(), st.integers(0, 99))
def test_any_size_and_k(count, width, share, indices, seed):
    X = np.random.default_rng(seed).normal(size=(count, width))
    check(X, max(1, int(share * (count - 1))), indices)


def test_neighbours_crowded_into_one_tile_are_all_found():
    X = manifold("gaussian", 2000)
    first_tile = np.random.default_rng(0).permutation(len(X))[:500]
    X[first_tile] = X[first_tile] / 2 + 2
    check(X, 256, indices=False)


def test_near_duplicates_are_measured_exactly():
    X = manifold("gaussian", 600).astype(np.float64)
    X[:20] = X[20:40] + 1e-13 * X[40:60]
    check(X, 8, indices=True)


def tight_words(spread, width=64):
    rng = np.random.default_rng(0)
    words = np.repeat(rng.normal(size=(200, width)) + 3, 8, axis=0)
    return (words + spread * rng.normal(size=words.shape)).astype(np.float32)


@pytest.mark.parametrize("k", [4, 64])
@pytest.mark.parametrize("spread", [3e-2, 1e-2, 1e-3, 2e-4, 1e-5])
def test_small_tight_clusters_of_any_tightness(spread, k):
    check(tight_words(spread), k, indices=True)
    check(tight_words(spread), k, indices=False)


def test_a_few_close_pairs_need_no_float64(monkeypatch):
    made, make = [], neighbours._Search.cloud
    monkeypatch.setattr(neighbours._Search, "cloud", lambda s, t: made.append(t) or make(s, t))
    X = tight_words(3e-3)
    found = nearest_neighbours(X, 7, device=Cpu())
    np.testing.assert_allclose(found.distances, sorted_distances(X)[:, :7], rtol=5e-5)
    assert made == [np.float32]


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_NEIGHBOUR_PAIRS", 1000)
    with pytest.raises(ValueError, match="limit of 1,000"):
        nearest_neighbours(manifold("cube"), 16, device=Cpu())


def test_duplicates_are_equal_values_and_not_equal_sums():
    X = np.array([[1, 2], [2, 1], [0.0, 3], [-0.0, 3], [1, 2], [-1, -2]], np.float32)
    for layout in (X, np.asfortranarray(X), X.astype(np.float64)):
        assert distinct(layout).owner.tolist() == [0, 1, 2, 2, 0, 3]

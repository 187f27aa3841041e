import numpy as np
import pytest
import skdim
import torch
from clouds import MANIFOLDS, manifold, plain_dimensions, real_states
from hypothesis import given
from hypothesis import strategies as st

from layeratlas.geometry import intrinsic_dimension

ALL = ("gride", "mle", "twonn")


def dimensions(X, k=(4, 16, 64)):
    return intrinsic_dimension(X, k, ALL)["dimension"].to_numpy()


@pytest.mark.parametrize("case", [*MANIFOLDS, 1, 3, 6])
def test_mle_and_twonn_equal_scikit_dimension(case):
    X = manifold(case) if case in MANIFOLDS else real_states()[case]
    wide = X.astype(np.float64)
    theirs = [skdim.id.MLE().fit(wide, n_neighbors=k).dimension_ for k in (16, 128)]
    theirs.append(skdim.id.TwoNN().fit(wide).dimension_)
    ours = intrinsic_dimension(X, (16, 128), ("mle", "twonn"))
    np.testing.assert_allclose(ours["dimension"], theirs, rtol=1e-4)


def hard_cases():
    X, rng = manifold("cube", 900), np.random.default_rng(1)
    centres = np.repeat(rng.normal(size=(9, X.shape[1])), 100, axis=0)
    outlier = X.copy()
    outlier[0] = 1e30
    return {
        "far from the origin": X + np.float32(1e4),
        **{
            f"clusters {far:g} apart": np.float32(X + far * centres) for far in (1, 3, 10, 1e2, 1e4)
        },
        "float64 clusters": X + 1e9 * centres,
        "one far cluster": np.float32(X + 1e3 * centres * (np.arange(900) < 100)[:, None]),
        "one outlier": outlier,
        "huge": X * np.float32(1e37),
        "tiny": X * np.float32(1e-36),
    }


@pytest.mark.parametrize("name", hard_cases())
def test_hard_data_equals_float64_brute_force(name):
    X = hard_cases()[name]
    table = intrinsic_dimension(X, (4, 16, 128), ALL)
    np.testing.assert_allclose(table["dimension"], plain_dimensions(X, table), rtol=1e-4)


@given(st.integers(0, 999), st.integers(-250, 250), st.floats(-1e3, 1e3))
def test_shift_rotation_scale_and_order_change_nothing(seed, exponent, shift):
    rng, X = np.random.default_rng(seed), manifold("cube", 200, 12, seed).astype(np.float64)
    rotation, _ = np.linalg.qr(rng.normal(size=(12, 12)))
    moved = (rng.permutation(X) @ rotation + shift) * 10.0**exponent
    np.testing.assert_allclose(dimensions(moved), dimensions(X), rtol=1e-4)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_takes_tensors_of_any_float_type(dtype):
    tensor = torch.tensor(manifold("cube"), requires_grad=True).to(dtype)
    expected = dimensions(tensor.detach().double().numpy())
    np.testing.assert_allclose(dimensions(tensor), expected, rtol=1e-4)


@pytest.mark.parametrize("dtype", [np.float16, np.longdouble, ">f4", np.int64])
def test_takes_arrays_of_any_real_type_and_leaves_them_alone(dtype):
    X = (manifold("cube") * 1000).astype(dtype)
    X.flags.writeable = False
    np.testing.assert_allclose(dimensions(X), dimensions(X.astype(np.float64)), rtol=1e-4)


def test_duplicates_count_once():
    X = manifold("sphere")
    table = intrinsic_dimension(np.vstack([X, X[:300], X[:5]]), (4, 16, 64), ALL)
    assert set(table["n_points"]) == {len(X)}
    np.testing.assert_array_equal(table["dimension"], dimensions(X))


def test_too_few_distinct_points_is_missing_with_the_reason():
    table = intrinsic_dimension(np.tile(manifold("cube", 17), (40, 1)), (16, 18), "gride")
    assert table["dimension"].isna().tolist() == [False, True]
    assert table["note"][1] == "too few distinct points (17) for k = 18"
    assert intrinsic_dimension(np.ones((600, 3)), estimators=ALL)["dimension"].isna().all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_equal_distances_are_missing_with_the_reason(dtype):
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(600, 600)))
    for simplex in (np.eye(600), rotation + 0.1):
        table = intrinsic_dimension(simplex.astype(dtype), estimators=ALL)
        assert table["dimension"].isna().all()
        assert table["note"].str.contains("all equal").all()


@pytest.mark.parametrize("count", [300, 2400])
def test_ties_at_a_small_scale_are_found_beside_a_larger_scale(count):
    angles = np.arange(count) * 2 * np.pi / count
    table = intrinsic_dimension(np.c_[np.cos(angles), np.sin(angles)], (2, 8), ALL)
    assert table.query("k == 2")["note"].str.contains("all equal").all()
    assert table.query("k == 8")["dimension"].between(0.9, 2).all()


def test_an_evenly_spaced_line_has_one_dimension():
    table = intrinsic_dimension(np.arange(3000.0)[:, None], 64, "gride")
    assert table["dimension"][0] == pytest.approx(1, abs=0.05)


def test_other_estimators_run_in_scikit_dimension():
    X = manifold("cube", 200)
    table = intrinsic_dimension(X, 16, ["lPCA", "MOM"])
    theirs = [kind().fit(X.astype(float)).dimension_ for kind in (skdim.id.lPCA, skdim.id.MOM)]
    np.testing.assert_allclose(table["dimension"], theirs)
    assert table["k"].isna().all()
    assert "could not estimate" in intrinsic_dimension(X[:30], 16, "MOM")["note"][0]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, np.nan]] * 9, {}, r"NaN or infinity, first at \(0, 1\)"),
        ([[1, -np.inf]] * 9, {}, "NaN or infinity"),
        (np.ones(9), {}, "shape"),
        (np.ones((2, 9, 3)), {}, "shape"),
        (np.ones((0, 3)), {}, "shape"),
        ([[1, 2], [3]], {}, "rectangular"),
        ([["a", "b"]], {}, "real numbers"),
        (np.ones((9, 2), complex), {}, "real numbers"),
        (np.ones((200_001, 1)), {}, "limit"),
        (np.eye(9), {"k": 1}, "at least 2"),
        (np.eye(9), {"k": 2.5}, "whole number"),
        (np.eye(9), {"k": 5}, "even"),
        (np.eye(9), {"k": []}, "at least one k"),
        (np.eye(9), {"estimators": "grid"}, "Choose from gride"),
        (np.eye(9), {"device": "tpu"}, "cpu"),
    ],
)
def test_bad_input_names_its_cause(X, options, message):
    with pytest.raises(ValueError, match=message):
        intrinsic_dimension(X, **options)

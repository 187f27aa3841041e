import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from layeratlas.app.checks.measuring import add_to_store, measure_cloud, read_cloud
from layeratlas.db.inputs import Upload
from layeratlas.db.store import Store
from layeratlas.geometry import hyperbolicity

WORDS = np.repeat(list("abcde"), 8)
STACK = np.random.default_rng(0).normal(size=(2, 40, 5)) + np.repeat(np.eye(5), 8, axis=0) * 2


def arrays(**named):
    np.savez(file := io.BytesIO(), **named)
    return Upload("states.npz", file.getvalue())


def measured(states=STACK, k=(4, 8, 16)):
    return measure_cloud(read_cloud(arrays(states=states, words=WORDS)), k)


def test_results_agree_with_plain_distances():
    found = measured()
    distances = cdist(STACK[1], STACK[1])
    r, near = np.sort(distances)[:, 1:], np.argsort(distances)[:, 1:8]
    estimates = found.dimension_table().query("layer == 1 and estimator == 'mle'")
    expected = [1 / np.log(r[:, [k - 1]] / r[:, : k - 1]).mean() for k in (4, 8, 16)]
    assert estimates["dimension"].tolist() == pytest.approx(expected)
    assert estimates["regime"].tolist() == ["local", "transition", "global"]
    layers = found.layer_table()
    assert layers["same_word_fraction"][1] == pytest.approx((WORDS[near] == WORDS[:, None]).mean())
    assert layers["chance"][1] == pytest.approx(7 / 39)
    assert layers["diameter"][1] == pytest.approx(distances.max())
    whole = hyperbolicity(STACK, controls=True)
    assert layers["null_delta_rel"].tolist() == pytest.approx(whole.null_delta_rel)


def test_duplicates_change_the_regime():
    found = measured(np.repeat(STACK[0, ::2], 2, axis=0), k=[4])
    assert set(found.dimension_table()["regime"]) == {"transition"}
    assert any("duplicates" in note for note in found.notes)


def test_a_sink_is_pointed_out():
    states = STACK.copy()
    states[1, 0] *= 100
    assert "median norm (layer 1)" in measured(states).notes[-1]


def test_a_label_column_is_no_coordinate():
    frame = pd.DataFrame(STACK[0, :, :2], columns=["x", "y"]).assign(kind=np.arange(40) // 8)
    cloud = read_cloud(Upload("a.csv", frame.to_csv().encode()), column="kind")
    assert cloud.vectors.shape == (1, 40, 2)
    assert cloud.counts.tolist() == [8] * 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,n\n" + "a,1\n" * 39, "40 points.*39 labels"),
        ("word,n\n" + "a,1\n" * 20 + ",1\n" + "a,1\n" * 20, "no label"),
    ],
)
def test_each_point_needs_its_label(text, message):
    with pytest.raises(ValueError, match=message):
        read_cloud(arrays(states=STACK), Upload("labels.csv", text.encode()))


def test_earlier_results_are_replaced_only_on_request(tmp_path):
    path = tmp_path / "own.duckdb"
    first, second = measured(), measured(STACK[:1] ** 3, k=[4])
    add_to_store(first, path, "first")
    add_to_store(second, path, "second")
    with pytest.raises(ValueError, match="--replace"):
        add_to_store(second, path, "first")
    stored = "SELECT dimension FROM id_results WHERE study = 'first' ORDER BY layer, estimator, k"
    store = Store(path)
    assert list(store.query(stored)["dimension"]) == list(first.dimension_table()["dimension"])
    add_to_store(second, path, "first", replace=True)
    assert list(store.query(stored)["dimension"]) == list(second.dimension_table()["dimension"])
    assert sorted(store.query("FROM hyperbolicity")["study"]) == ["first", "second"]


def test_layer_numbers_reach_the_store(tmp_path):
    found = measure_cloud(read_cloud(arrays(layer_6=STACK[0], layer_12=STACK[1])), [4])
    store = Store(add_to_store(found, tmp_path / "own.duckdb", "own"))
    assert set(store.query("FROM id_results")["layer"]) == {6, 12}
    rows = store.query("FROM hyperbolicity ORDER BY layer")
    assert rows["layer"].tolist() == [6, 12]
    assert rows["delta_rel"].tolist() == pytest.approx(found.layer_table()["delta_rel"].tolist())


def test_classes_beside_the_vectors_are_not_taken_for_words():
    texts = [f"I saw {word}" for word in WORDS]
    frame = pd.DataFrame({"text": texts, "label": np.arange(40) % 2, "vector": list(STACK[0])})
    upload = Upload("a.parquet", frame.to_parquet())
    with pytest.raises(ValueError, match="'text' for the last word"):
        read_cloud(upload)
    assert read_cloud(upload, column="text").counts.tolist() == [8] * 5
    assert read_cloud(upload, column="label").counts.tolist() == [20] * 2


def test_labels_that_never_repeat_are_pointed_out():
    assert "occurs once" in read_cloud(arrays(states=STACK, labels=np.arange(40))).notes[-1]

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import stores
from given import dimensions, store_of

from layeratlas.db import export as exporting
from layeratlas.db.export import VIEWS, export
from layeratlas.db.store import Store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(stores.full_store(tmp_path_factory.mktemp("export") / "full.duckdb"))


@pytest.mark.parametrize("view", VIEWS)
def test_both_formats_hold_the_view(store, tmp_path, view, monkeypatch):
    monkeypatch.setattr(exporting, "_BATCH_ROWS", 1000)
    expected = store.query(f"FROM {view} ORDER BY ALL")
    for name in ("rows.csv", "rows.parquet"):
        assert export(store, view, tmp_path / name) == len(expected)
    csv = pd.read_csv(tmp_path / "rows.csv")
    numbers = expected.select_dtypes("number").columns
    for found in (csv, pd.read_parquet(tmp_path / "rows.parquet")):
        assert list(found.columns) == list(expected.columns)
        # pandas' CSV parser can be off in the last digits.
        np.testing.assert_allclose(*(t[numbers].astype(float) for t in (found, expected)), 1e-12)


def test_filters(store, tmp_path):
    filters = {"study": ["mixed"], "k": [8, 16], "layer": [1], "n": [2], "estimator": ["mle"]}
    assert export(store, "id_results", tmp_path / "rows.csv", filters) == 4
    assert sorted(pd.read_csv(tmp_path / "rows.csv")["k"]) == [8, 8, 16, 16]


def test_csv_has_whole_numbers_and_words_as_json(store, tmp_path):
    export(store, "conditions", tmp_path / "rows.csv", {"n": [4]})
    found = pd.read_csv(tmp_path / "rows.csv", dtype=str, keep_default_na=False)
    assert set(found["m"]) == {"", "64"}
    assert json.loads(found["words"][0]) == ["word0", "word1", "word2", "word3"]


def test_a_name_does_not_become_a_formula(tmp_path):
    store = store_of(tmp_path, dimensions(lambda *_: 2, study="=1+1"))
    export(store, "id_results", tmp_path / "rows.csv", {"study": ["=1+1"]})
    assert set(pd.read_csv(tmp_path / "rows.csv")["study"]) == {"'=1+1"}


def test_an_empty_view_gives_its_header(tmp_path):
    store = Store(stores.empty_store(tmp_path / "empty.duckdb"))
    assert export(store, "hyperbolicity", tmp_path / "rows.csv") == 0
    assert "delta_rel" in pd.read_csv(tmp_path / "rows.csv").columns


@pytest.mark.parametrize(
    ("view", "name", "filters", "message"),
    [
        ("ids", "rows.csv", {}, "Choose from id_results"),
        ("models", "rows.xlsx", {}, r"ends in \.csv or \.parquet"),
        ("hyperbolicity", "rows.csv", {"k": [8]}, "has no column k"),
        ("id_results", "rows.csv", {"k": [8, 9]}, "no k 9. It has 2, 8, 16, 32, 128"),
        ("id_results", "rows.csv", {"study": ["own"], "layer": [1]}, "passes all of the filters"),
    ],
)
def test_refusals_write_nothing(store, tmp_path, view, name, filters, message):
    with pytest.raises(ValueError, match=message):
        export(store, view, tmp_path / name, filters)
    assert not list(tmp_path.iterdir())


def test_files_are_replaced_on_request_and_the_store_never(store, tmp_path):
    target = tmp_path / "rows.csv"
    target.write_text("mine")
    with pytest.raises(ValueError, match="--overwrite"):
        export(store, "models", target)
    export(store, "models", target, overwrite=True)
    assert target.read_text().startswith("model,")

    odd = Store(shutil.copy(store.path, tmp_path / "store.csv"))
    (tmp_path / "link.csv").symlink_to(odd.path)
    for path in (odd.path, tmp_path / "link.csv"):
        with pytest.raises(ValueError, match="the store itself"):
            export(odd, "models", path, overwrite=True)
    assert odd.path.read_bytes() == store.path.read_bytes()

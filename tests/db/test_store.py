import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pytest

from layeratlas.db import locations
from layeratlas.db.parts import Part, Provenance, write_part
from layeratlas.db.publish import publish
from layeratlas.db.rows import condition_row, measurement_rows
from layeratlas.db.store import Store, StoreError
from layeratlas.geometry.condition import measure_condition
from layeratlas.geometry.devices import Cpu

VIEWS = {
    "id_results": "study model domain word_class total n m k estimator layer partition_id "
    "dimension regime note",
    "same_word_fractions": "study model domain word_class total n m layer partition_id fraction",
    "hyperbolicity": "study model domain example layer span tokens distance n_tokens delta "
    "diameter delta_rel lower_gap null_delta_rel note",
}


def part(folder, study="s", partition=0, duplicates=0):
    X, words = np.random.default_rng(partition).normal(size=(100, 3)), np.arange(100) % 4
    X[:duplicates] = X[-1]
    measured, counts = measure_condition(X, words, [("gride", 4)], Cpu()), np.bincount(words)
    path = folder / f"{study}-{partition}-{duplicates}.parquet"
    rows = [condition_row(0, 100, counts), *measurement_rows(0, 0, measured, counts)]
    write_part(path, rows, Provenance(n_layers=0, width=3, device="cpu"))
    same = ["kind", "model", "domain", "design", "settings_key", "data_key", "revision", "settings"]
    fields = dict.fromkeys(same, "x") | {"dtype": "float32", "partition_id": partition}
    return {Part(key=path.stem, study=study, **fields): path}


def studies(store):
    return store.query("SELECT DISTINCT study FROM id_results ORDER BY 1")["study"].tolist()


def test_a_store_of_format_1_opens_whole_and_takes_more_results(tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.duckdb"), tmp_path / "old.duckdb")
    store = Store(path)
    before = {view: store.query(f"FROM {view} ORDER BY ALL") for view in VIEWS}
    publish(path, part(tmp_path))
    for view, columns in VIEWS.items():
        assert len(before[view]) and set(columns.split()) <= set(before[view])
        assert store.query(f"FROM {view} WHERE study <> 's' ORDER BY ALL").equals(before[view])


def test_duplicates_in_one_partition_blank_the_condition_in_all(tmp_path):
    path = tmp_path / "it's a.duckdb"
    publish(path, part(tmp_path) | part(tmp_path, partition=1, duplicates=5))
    assert Store(path).query("FROM id_results")["dimension"].notna().tolist() == [True, True]
    publish(path, part(tmp_path, partition=1, duplicates=6))
    found = Store(path).query("FROM id_results")
    assert len(found) == 2 and found["dimension"].isna().all()
    assert found["note"].str.contains("duplicates").all()


def test_readers_see_each_publication_and_block_none(tmp_path):
    path = tmp_path / "a.duckdb"
    publish(path, part(tmp_path, "a"))
    store, names = Store(path), list("bcde")
    with ThreadPoolExecutor(5) as pool:
        writers = [pool.submit(publish, path, part(tmp_path, name)) for name in names]
        while not all(writer.done() for writer in writers):
            assert "a" in studies(store)
    assert [writer.result() for writer in writers] == [None] * 4
    assert studies(store) == list("abcde")


def test_publishing_keeps_a_users_tables_the_mode_and_a_link(tmp_path):
    path, link = tmp_path / "a.duckdb", tmp_path / "link.duckdb"
    publish(path, {})
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
    path.chmod(0o640)
    link.symlink_to(path)
    publish(link, part(tmp_path))
    assert Store(path).query("FROM notes")["note"].tolist() == ["mine"]
    assert studies(Store(path)) == ["s"] and path.stat().st_mode & 0o777 == 0o640


def spoil(path, how):
    publish(path, {})
    if how in ("newer", "foreign"):
        with duckdb.connect(path) as connection:
            newer = "UPDATE meta SET format_version = 99"
            connection.execute(newer if how == "newer" else "DROP TABLE meta")
    else:
        whole = path.read_bytes()
        path.write_bytes({"cut": whole[:20_000], "text": b"a,b\n1,2\n", "empty": b""}[how])


@pytest.mark.parametrize(
    ("how", "message"),
    [("newer", "format 99"), ("foreign", "not a LayerAtlas store")]
    + [(how, "damaged") for how in ("cut", "text", "empty")],
)
def test_an_unusable_store_is_named_and_never_overwritten(tmp_path, how, message):
    path = tmp_path / "a.duckdb"
    spoil(path, how)
    before = path.read_bytes()
    for use in (Store, lambda path: publish(path, part(tmp_path))):
        with pytest.raises(StoreError, match=message):
            use(path)
    assert path.read_bytes() == before and not list(tmp_path.glob(".*.tmp*"))


def test_a_missing_store_is_a_message_on_the_command_line(tmp_path):
    command = [sys.executable, "-m", "layeratlas.app.cli", "status", "--db", "none.duckdb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: There is no store at none")
    assert not os.listdir(tmp_path)


def test_a_reader_can_change_nothing_and_read_no_other_file(tmp_path):
    publish(tmp_path / "a.duckdb", {})
    (tmp_path / "other.csv").write_text("a\n1\n")
    store = Store(tmp_path / "a.duckdb")
    for sql in ("DELETE FROM meta", f"FROM read_csv('{tmp_path}/other.csv')"):
        with pytest.raises(duckdb.Error):
            store.query(sql)


def test_the_default_store_starts_as_a_copy_of_the_shipped_one(tmp_path, monkeypatch):
    shipped = tmp_path / "package/atlas.duckdb"
    publish(shipped, part(tmp_path, "shipped"))
    monkeypatch.setattr(locations, "SHIPPED_STORE", shipped)
    monkeypatch.chdir(tmp_path)
    assert Store().path == shipped
    path, start_from = locations.writable_store(None)
    publish(path, part(tmp_path, "mine"), start_from=start_from)
    assert (studies(Store()), studies(Store(shipped))) == (["mine", "shipped"], ["shipped"])
    monkeypatch.chdir(shipped.parent)
    with pytest.raises(ValueError, match="shipped atlas"):
        locations.writable_store(None)

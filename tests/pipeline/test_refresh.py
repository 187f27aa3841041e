"""What a second run computes, keeps and replaces."""

import shutil

import pandas as pd
import pytest
import tiny

from layeratlas.db.store import StoreError


@pytest.fixture
def first(tiny_models, tmp_path):
    """A finished study of two models, whose parts are no longer on this machine."""
    settings = tiny.settings([tiny_models / "gpt2", tiny_models / "llama"])
    assert tiny.run(tmp_path, settings).computed == 6
    shutil.rmtree(tmp_path / ".layeratlas")
    return settings


def held(folder):
    return tiny.query(folder, "FROM parts ORDER BY ALL")


def test_a_finished_study_does_nothing_and_imports_no_model_library(first, tmp_path):
    before = (tmp_path / "store.duckdb").stat()
    barred = (
        "import atexit, sys; atexit.register(lambda: print({'torch', 'spacy'} & {*sys.modules}))"
    )
    name = tiny.write_study(tmp_path, first)
    status, printed = tiny.command(tmp_path, "run", name, "--db", "store.duckdb", prelude=barred)
    assert status == 0 and "0 computed, 6 already finished" in printed and "set()" in printed
    assert (tmp_path / "store.duckdb").stat().st_mtime_ns == before.st_mtime_ns


def test_additions_compute_only_what_is_new(first, tiny_models, tmp_path):
    before = held(tmp_path)
    first["dimension"] = tiny.DIMENSION | {"partitions": 3}
    assert tiny.run(tmp_path, first).computed == 2
    code = {"domain": "code", "builtin": "python-code", "limit": 20}
    first["hyperbolicity"] = {"prompts": [*tiny.PROMPTS["prompts"], code]}
    assert tiny.run(tmp_path, first).computed == 2
    first["models"] = [{"id": str(tiny_models / "qwen2"), "family": "Qwen"}]
    assert tiny.run(tmp_path, first).computed == 5
    pd.testing.assert_frame_equal(held(tmp_path)[:6], before)
    first["models"][0]["family"] = "Qwen2"
    assert tiny.run(tmp_path, first).computed == 0
    assert tiny.query(tmp_path, "FROM models")["family"].dropna().tolist() == ["Qwen2"]


def test_a_change_recomputes_exactly_what_depends_on_it(first, tmp_path):
    tiny.run(tmp_path, first | {"name": "other"})
    other = tiny.query(tmp_path, "FROM id_results WHERE study = 'other' ORDER BY ALL")
    tiny.write_conllu(tmp_path / "corpus.conllu", seed=1)
    assert tiny.run(tmp_path, first).computed == 4
    first["hyperbolicity"] = tiny.PROMPTS | {"quadruples": 50}
    assert tiny.run(tmp_path, first).computed == 2
    first["models"][0] = str(tiny.save_model(tmp_path / "gpt2", "gpt2", seed=1))
    assert tiny.run(tmp_path, first).computed == 3
    assert held(tmp_path).groupby("study").size().tolist() == [6, 6]
    unchanged = tiny.query(tmp_path, "FROM id_results WHERE study = 'other' ORDER BY ALL")
    pd.testing.assert_frame_equal(unchanged, other)

    (tmp_path / "fresh").mkdir()
    shutil.copy(tmp_path / "corpus.conllu", tmp_path / "fresh")
    tiny.run(tmp_path / "fresh", first)
    for refreshed, fresh in zip(
        tiny.results(tmp_path), tiny.results(tmp_path / "fresh"), strict=True
    ):
        pd.testing.assert_frame_equal(
            refreshed.query("study == 'small'").reset_index(drop=True), fresh
        )


def test_stale_rows_go_even_where_nothing_replaces_them(first, tmp_path):
    first["dimension"] = tiny.DIMENSION | {"total": 32, "partitions": 1}
    tiny.run(tmp_path, first | {"models": first["models"][:1]})
    found = tiny.query(tmp_path, "SELECT DISTINCT model, total, partition_id FROM id_results")
    assert found.to_numpy().tolist() == [["gpt2", 32, 0]]
    assert tiny.query(tmp_path, "FROM hyperbolicity")["model"].nunique() == 2


def test_unlisted_partitions_go_from_renamed_domains_and_dropped_models(first, tmp_path):
    listing = "SELECT DISTINCT model, domain, partition_id FROM id_results ORDER BY ALL"
    first["models"] = first["models"][:1]
    renamed = {"partitions": 1, "corpora": [tiny.CORPUS | {"domain": "new"}]}
    tiny.run(tmp_path, first | {"dimension": tiny.DIMENSION | renamed})
    found = tiny.query(tmp_path, listing).to_numpy().tolist()
    assert found == [["gpt2", "new", 0], ["llama", "made-up", 0]]
    tiny.run(tmp_path, first | {"dimension": tiny.DIMENSION | renamed | {"vocabulary_seeds": [1]}})
    assert tiny.query(tmp_path, listing).to_numpy().tolist() == [["gpt2", "new", 0]]
    assert tiny.query(tmp_path, "FROM hyperbolicity")["model"].nunique() == 2


def test_one_failing_model_discards_no_other(tiny_models, tmp_path):
    broken = shutil.copytree(tiny_models / "llama", tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"not weights")
    name = tiny.write_study(tmp_path, tiny.settings([broken, tiny_models / "gpt2"]))
    status, printed = tiny.command(tmp_path, "run", name, "--db", "store.duckdb")
    assert status == 1 and printed.count("Failed: broken") == 3
    assert held(tmp_path)["model"].tolist() == ["gpt2"] * 3
    assert not list((tmp_path / ".layeratlas/scratch").glob("*/"))
    _, printed = tiny.command(tmp_path, "status", name, "--db", "store.duckdb")
    assert "has 3 of the 6 units" in printed and printed.count("Lacking: broken") == 3


def test_an_unusable_store_is_refused_before_any_work(tiny_models, tmp_path):
    (tmp_path / "store.duckdb").write_text("my notes")
    with pytest.raises(StoreError):
        tiny.run(tmp_path, tiny.settings([tiny_models / "gpt2"]))
    assert (tmp_path / "store.duckdb").read_text() == "my notes"
    assert not (tmp_path / ".layeratlas/tags").exists()


def test_plan_shows_conditions_and_work_without_loading_weights(tiny_models, tmp_path):
    hollow = shutil.copytree(tiny_models / "llama", tmp_path / "hollow")
    (hollow / "model.safetensors").unlink()
    status, printed = tiny.command(
        tmp_path, "plan", tiny.write_study(tmp_path, tiny.settings([hollow]))
    )
    rows = [line.split() for line in printed.splitlines()]
    assert status == 0 and "In all: roughly" in printed
    assert ["8", "8", "local", "transition"] in rows and ["32", "2", "global", "global"] in rows


def test_a_series_holds_only_the_draws_and_names_that_its_study_lists(first, tmp_path, capsys):
    first["dimension"] = tiny.DIMENSION | {"partitions": 1}
    assert tiny.run(tmp_path, first).computed == 0
    assert "Removed 2 stale units" in capsys.readouterr().err
    first["dimension"]["vocabulary_seeds"] = [1]
    first["hyperbolicity"] = {"prompts": [tiny.PROMPTS["prompts"][0] | {"domain": "renamed"}]}
    tiny.run(tmp_path, first)
    first["hyperbolicity"]["prompts"][0]["credit"] = "Its authors"
    assert tiny.run(tmp_path, first).computed == 0
    found = held(tmp_path).query("model == 'gpt2'")
    assert found["domain"].tolist() == ["made-up", "renamed"]
    assert found["vocabulary_seed"].iloc[0] == 1 and "Its authors" in found["source"].iloc[1]


def test_scratch_files_outlive_a_model_that_is_briefly_missing(tmp_path):
    settings, broken = tiny.settings([tmp_path / "model"]), tmp_path / "model"
    broken.mkdir()
    chunk = tiny.folders(tmp_path).scratch(tiny.Study(**settings)) / "unit/states-0.npy"
    chunk.parent.mkdir(parents=True)
    chunk.touch()
    assert "no config.json" in tiny.run(tmp_path, settings).failures[0].cause
    assert chunk.exists()

import shutil
import sys
from pathlib import Path

import duckdb
import numpy as np
import pytest
import stores

from layeratlas.db import verify_states
from layeratlas.db.locations import kept_states
from layeratlas.db.store import Store
from layeratlas.db.verify import audit
from layeratlas.db.verify_states import recompute

OTHERS = "Other estimators against scikit-dimension"
FRACTION = "Same-word fraction against scikit-learn"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return stores.full_store(tmp_path_factory.mktemp("verify") / "sound.duckdb")


@pytest.fixture
def kept(tmp_path):
    unit = stores.id_unit("kept", stores.SMALL, "levels", "NOUN", [np.full(16, 16)])
    return stores.build(tmp_path / "kept.duckdb", [unit], keep_states=True)


def change(path, sql):
    with duckdb.connect(path) as connection:
        connection.execute(sql)
    return Store(path)


def failures(findings):
    return {found.check: found.detail for found in findings if found.outcome == "failed"}


def test_sound_stores_pass(sound, tmp_path):
    for path in (sound, stores.empty_store(tmp_path / "empty.duckdb")):
        assert [found.outcome for found in audit(Store(path))] == ["passed"] * 8


FIRST_PROMPT = "example = 'MATH500/5'"


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("DROP VIEW hyperbolicity", "hyperbolicity does not exist"),
        ("DELETE FROM parts WHERE part_id = 1", "condition_rows have no row in parts"),
        ("DELETE FROM layer_rows WHERE layer = 1", "estimate_rows have no row in layer_rows"),
        (f"DELETE FROM prompt_rows WHERE {FIRST_PROMPT}", "no row in prompt_rows"),
        ("INSERT INTO estimate_rows FROM estimate_rows LIMIT 1", "estimate_rows are repeated"),
        ("INSERT INTO four_point_rows FROM four_point_rows LIMIT 1", "point_rows are repeated"),
        ("INSERT INTO model_labels FROM model_labels LIMIT 1", "two rows of labels"),
        ("UPDATE parts SET partition_id = 0", "the same unit of work"),
        ("UPDATE parts SET settings_key = 'x' WHERE part_id = 1", "mixes settings"),
        ("UPDATE parts SET data_key = 'x' WHERE part_id = 1", "mixes versions of its data"),
        ("UPDATE parts SET revision = 'x' WHERE part_id = 1", "mixes revisions"),
        ("UPDATE parts SET dtype = 'bfloat16' WHERE part_id = 1", "mixes dtypes"),
        ("DELETE FROM estimate_rows WHERE part_id = 1", "parts have no results"),
        ("UPDATE parts SET partition_id = 2 WHERE partition_id = 1", "lacks partitions"),
        ("DELETE FROM condition_rows WHERE part_id = 1 AND n = 4", "lack levels"),
        ("""UPDATE parts SET settings = '{"levels": [1, 2, 3]}'""", "lack levels"),
        ("DELETE FROM layer_rows WHERE layer = 4", "conditions lack layers"),
        ("DELETE FROM estimate_rows WHERE k = 16", "layers lack estimates"),
        ("DELETE FROM estimate_rows WHERE k = 2 AND layer = 1", "layers lack estimates"),
        (f"DELETE FROM four_point_rows WHERE {FIRST_PROMPT}", "prompts lack"),
        ("DELETE FROM four_point_rows WHERE layer = 3", "prompts lack"),
        ("DELETE FROM four_point_rows WHERE tokens = 'no_sinks'", "prompts lack"),
        ("DELETE FROM four_point_rows WHERE span = 'generated'", "prompts lack"),
        ("DELETE FROM four_point_rows WHERE distance = 'l2'", "prompts lack"),
        (f"DELETE FROM prompt_rows WHERE {FIRST_PROMPT} AND part_id = 19", "number of prompts"),
        ("UPDATE estimate_rows SET dimension = 'nan' WHERE layer = 1", "not positive and finite"),
        ("UPDATE layer_rows SET fraction = 1.01", "outside 0 to 1"),
        ("UPDATE four_point_rows SET note = NULL", "have no reason"),
        ("UPDATE four_point_rows SET delta = 0.2930 * diameter", "delta_rel lies outside"),
        ("UPDATE four_point_rows SET null_delta_rel = 0.3", "null_delta_rel lies outside"),
        ("UPDATE condition_rows SET m = m + 1", "do not match the number of samples"),
        ("UPDATE estimate_rows SET regime = 'local' WHERE regime = 'transition'", "do not follow"),
        ("UPDATE estimate_rows SET rho_min = NULL", "do not follow"),
        ("UPDATE estimate_rows SET local_share = local_share / 2", "add up to 1"),
    ],
)
def test_faults_are_found(sound, tmp_path, sql, fault):
    store = change(shutil.copy(sound, tmp_path / "faulty.duckdb"), sql)
    assert fault in "\n".join(failures(audit(store)).values())


def test_the_ceiling_allows_a_square_in_float32_and_any_cosine(sound, tmp_path):
    sql = """
        UPDATE four_point_rows
        SET delta = diameter::DOUBLE * if(distance = 'cosine', 0.9, 1 - sqrt(0.5))
    """
    assert not failures(audit(change(shutil.copy(sound, tmp_path / "square.duckdb"), sql)))


def test_a_damaged_block_is_found(sound, tmp_path):
    with duckdb.connect(shutil.copy(sound, tmp_path / "damaged.duckdb")) as connection:
        [(block,)] = connection.execute("""
            SELECT max(block_id) FROM pragma_storage_info('four_point_rows')
            WHERE column_name = 'lower_gap'
        """).fetchall()
    with (tmp_path / "damaged.duckdb").open("rb+") as file:
        file.seek(3 * 4096 + block * 16384 + 100)
        file.write(b"damage")
    assert list(failures(audit(Store(tmp_path / "damaged.duckdb")))) == ["Readable"]


def test_says_why_nothing_was_recomputed(sound):
    findings = recompute(Store(sound))
    assert [found.outcome for found in findings] == ["not checked"] * 3
    assert "18 of 18 parts have no kept hidden states" in findings[0].detail


def test_says_which_reference_is_missing(kept, monkeypatch):
    monkeypatch.setattr(verify_states, "find_spec", lambda name: None)
    findings = recompute(Store(kept))
    assert [found.outcome for found in findings] == ["not checked"] * 3
    assert "--dadapy" in findings[0].detail
    assert findings[1].detail.startswith("scikit-dimension is not installed")


def test_a_python_without_dadapy_is_named(kept):
    with pytest.raises(ValueError, match=r"could not run DADApy: .* No module named 'dadapy'"):
        recompute(Store(kept), dadapy=Path(sys.executable))


def test_recomputation_agrees_and_repeats(kept):
    pytest.importorskip("skdim")
    findings = recompute(Store(kept), sample=4, seed=1)
    assert [found.outcome for found in findings[1:]] == ["passed", "passed"]
    assert findings == recompute(Store(kept), sample=4, seed=1)


@pytest.mark.parametrize(
    ("sql", "check"),
    [
        ("UPDATE estimate_rows SET dimension = dimension * 1.0003 WHERE estimator = 'mle'", OTHERS),
        ("UPDATE estimate_rows SET dimension = dimension * 1.0003 WHERE k = 2", OTHERS),
        ("UPDATE layer_rows SET fraction = fraction - 0.001", FRACTION),
    ],
)
def test_recomputation_fails_on_a_small_disagreement(kept, sql, check):
    pytest.importorskip("skdim")
    found = failures(recompute(change(kept, sql), sample=100))
    assert list(found) == [check]
    assert "kept, toy/small, Wikipedia, condition 0, layer" in found[check]


def test_damaged_states_fail(kept):
    pytest.importorskip("skdim")
    [states] = kept_states(kept, "").glob("*/states.npy")
    states.write_bytes(states.read_bytes()[:1000])
    assert "cannot be read" in failures(recompute(Store(kept)))[OTHERS]

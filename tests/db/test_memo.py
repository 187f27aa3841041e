import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import stores

from layeratlas.db.catalogue import last_layers, lower_dtypes, totals
from layeratlas.db.memo import RememberingStore


@pytest.fixture
def store(tmp_path):
    return RememberingStore(stores.empty_store(tmp_path / "atlas.duckdb"))


def test_threads_share_one_computation(store):
    calls = []

    def compute():
        calls.append(None)
        time.sleep(0.05)
        return len(calls)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: store.remember("key", compute), range(8))) == [1] * 8


def test_a_failure_is_not_remembered(store):
    with pytest.raises(ZeroDivisionError):
        store.remember("key", lambda: 1 / 0)
    assert store.remember("key", lambda: 2) == 2


def test_a_caller_cannot_change_the_answer(store):
    answer = store.query("SELECT $x AS x", {"x": 1})
    answer.loc[0, "x"] = 5
    assert [store.query("SELECT $x AS x", {"x": x})["x"].item() for x in (1, 2)] == [1, 2]


def test_a_publication_brings_new_answers(store):
    assert totals(store) == {"models": 0, "domains": 0, "dimensions": 0, "deltas": 0}
    stores.build(store.path, stores.measured_units())
    # GRIDE and MLE at the three scales below 100 points, and TwoNN.
    assert totals(store) == {"models": 1, "domains": 1, "dimensions": 7, "deltas": 1}
    assert (last_layers(store), lower_dtypes(store)) == ({("own", "my vectors"): 0}, {})

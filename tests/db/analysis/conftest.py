import pytest
import stores

from layeratlas.db.store import Store


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    return Store(stores.full_store(tmp_path_factory.mktemp("analysis") / "full.duckdb"))

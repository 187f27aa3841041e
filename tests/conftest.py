import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Test processes run beside each other, and waiting OpenMP threads would spin against them.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch, original=sys.modules["__main__"]):
    """Streamlit's AppTest leaves its script as __main__, which a spawned process would run."""
    monkeypatch.setitem(sys.modules, "__main__", original)


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder of tiny random models, one for each architecture."""
    import tiny

    return tiny.save_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def dadapy_python():
    """DADApy needs Python 3.12 and NumPy 1, so `make test` gives it an environment of its own."""
    folder = Path(__file__).parents[1] / ".venv-reference"
    if not (folder / ".ready").exists():
        pytest.skip("DADApy is not set up: run `make reference`")
    return folder / "bin/python"

"""What `layeratlas serve` asks of Streamlit."""

import tomllib

import pytest
from typer.testing import CliRunner

from layeratlas.app.cli import cli
from layeratlas.app.commands.sharing import ENTRY_SCRIPT, STORE_VARIABLE, named_store
from layeratlas.db.inputs import UPLOAD_LIMITS


@pytest.fixture
def serve(monkeypatch):
    calls = []
    monkeypatch.setenv(STORE_VARIABLE, "")
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: calls.append(arguments))

    def run(*arguments):
        CliRunner().invoke(cli, ["serve", *map(str, arguments)], catch_exceptions=False)
        return calls.pop()

    return run


def test_other_machines_connect_only_when_asked_for(serve, store_files):
    assert "--server.address=localhost" in serve("--db", store_files["empty"])
    assert named_store() == store_files["empty"]
    options = serve("--host", "0.0.0.0")
    assert {"--server.address=0.0.0.0", "--browser.serverAddress=localhost"} <= set(options)


def test_a_missing_store_is_refused_before_serving(serve, tmp_path):
    with pytest.raises(ValueError, match="no store at"):
        serve("--db", tmp_path / "absent.duckdb")


def test_the_settings_send_no_statistics_and_keep_the_upload_limit():
    settings = tomllib.loads((ENTRY_SCRIPT.parent / ".streamlit/config.toml").read_text())
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["server"]["maxUploadSize"] * 10**6 == UPLOAD_LIMITS.bytes

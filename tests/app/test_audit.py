import pandas as pd
from given import prompts, store_of
from typer.testing import CliRunner

from layeratlas.app.cli import cli


def run(*arguments):
    return CliRunner().invoke(cli, [str(argument) for argument in arguments])


def test_verify_says_what_it_left_out(tmp_path):
    result = run("verify", "--db", store_of(tmp_path, prompts(lambda *_: 0.1)).path, "--seed", 3)
    assert result.exit_code == 0
    assert "8 passed, 0 failed, 1 not checked (seed 3)" in result.stdout


def test_verify_fails_above_the_ceiling(tmp_path):
    result = run("verify", "--db", store_of(tmp_path, prompts(lambda *_: 0.995)).path)
    assert result.exit_code == 1
    assert "delta_rel lies outside" in result.stdout


def test_export_with_filters(tmp_path):
    store, target = store_of(tmp_path, prompts(lambda *_: 0.1)), tmp_path / "rows.parquet"
    filters = ["--tokens", "no_sinks", "--layer", 0, "--layer", 4]
    result = run("export", "hyperbolicity", target, "--db", store.path, *filters)
    assert "Wrote 16 rows" in result.stdout
    assert set(pd.read_parquet(target)["layer"]) == {0, 4}

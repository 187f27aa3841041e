import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from layeratlas.app.cli import cli


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["a,[red]x"] * 12 + ["b,[red]x"] * 8 + [f"w{i // 2},\x1b[2Jy" for i in range(20)]
    Path("labels.csv").write_text("\n".join(["word,group", *rows]))
    np.save("states.npy", np.random.default_rng(0).normal(size=(40, 3)).astype(np.float16))


def run(command):
    return CliRunner().invoke(cli, command.split(), catch_exceptions=False).stdout


def test_regime_of_a_design():
    found = json.loads(run("regime --total 10000 --words 2500 --k 16 --json"))
    expected = {"regime": "global", "m": 4, "rho_min": 13 / 16, "n_transition": 625}
    assert {name: found[name] for name in expected} == expected
    assert "global regime" in run("regime --total 10000 --words 2500 --k 16")


def test_regime_of_labels_and_groups():
    found = json.loads(run("regime labels.csv --k 4 --column word --group group --json"))
    assert found["shares"] == {"local": 0.5, "transition": 0, "global": 0.5}
    assert found["comparison"]["comparable"] is False
    assert "mixed (50% local, 50% global)" in run("regime labels.csv --k 4")


def test_group_names_print_as_text():
    printed = run("regime labels.csv --k 20 --group group")
    assert "[red]x" in printed
    assert "\x1b" not in printed


def test_match_writes_its_file():
    assert json.loads(run("match labels.csv --out few.csv --json"))["rows"] == 8
    assert len(Path("few.csv").read_text().splitlines()) == 9
    assert "2 words, m = 2" in run("match labels.csv")


def test_measure_prints_missing_values_with_their_reason():
    found = json.loads(run("measure states.npy --labels labels.csv --k 4,64 --json"))
    assert [row["dimension"] is None for row in found["dimensions"]] == [False, True] * 2
    assert not Path("atlas.duckdb").exists()
    assert "too few distinct points" in run("measure states.npy --k 4 --k 64 --db own.duckdb")
    assert Path("own.duckdb").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("regime --total 100 --k 4", "both --total and --words"),
        ("regime labels.csv --k 0", "at least 1"),
        ("regime absent.csv --k 4", "no file"),
        ("match labels.csv --out labels.csv", "is an input"),
        ("match labels.csv --out few.xlsx", "must end in"),
        ("measure states.npy --k many", "whole numbers"),
    ],
)
def test_bad_requests(command, message):
    with pytest.raises(ValueError, match=message):
        run(command)


def test_heavy_libraries_stay_unloaded():
    script = """
import sys
from layeratlas.app.cli import cli
for command in ("regime --total 100 --words 5 --k 4", "measure states.npy --labels labels.csv"):
    cli(command.split(), standalone_mode=False)
sys.exit(bool({"torch", "streamlit"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0

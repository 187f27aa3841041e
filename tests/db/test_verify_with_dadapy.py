import subprocess
import sys

import duckdb
import numpy as np
import stores


def verify(path, dadapy):
    command = [sys.executable, "-m", "layeratlas.app.cli", "verify", "--db", path, "--sample", "50"]
    command += ["--dadapy", dadapy]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, " ".join(done.stdout.split())


def test_verify_agrees_with_dadapy_until_a_number_is_changed(tmp_path, monkeypatch, dadapy_python):
    monkeypatch.setattr(stores, "SCALES", (6, 16, 128))
    unit = stores.id_unit("kept", stores.SMALL, "levels", "NOUN", [np.full(16, 16)])
    path = stores.build(tmp_path / "kept.duckdb", [unit], keep_states=True)
    status, text = verify(path, dadapy_python)
    assert status == 0 and "11 passed, 0 failed, 0 not checked" in text

    with duckdb.connect(path) as connection:
        connection.execute("""
            UPDATE estimate_rows SET dimension = dimension * 1.0003
            WHERE estimator = 'gride' AND k = 16 AND layer = 2
        """)
    status, text = verify(path, dadapy_python)
    assert status == 1 and "GRIDE against DADApy failed" in text and "10 passed, 1 failed" in text

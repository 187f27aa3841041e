"""Kills, interruptions, a full disk and a cluster, with real processes."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import tiny

from layeratlas.db.publish import publish
from layeratlas.db.store import Store

RUN = ("run", "study.toml", "--db", "store.duckdb")
SMALL_PIECES = """
import os, pathlib, signal
from layeratlas.pipeline import extraction, tagging
extraction.CHUNK_TOKENS, tagging._SHARD_CHARACTERS = 1000, 50_000
"""
# Every file is finished by a rename, so just before one is when most is at stake.
AT_RENAME = """
rename = pathlib.Path.replace
def replace(source, target):
    if pathlib.Path(target).match({pattern!r}):
        {action}
    return rename(source, target)
pathlib.Path.replace = replace
"""


def at_rename(pattern, action):
    return SMALL_PIECES + AT_RENAME.format(pattern=pattern, action=action)


@pytest.fixture(scope="module")
def uninterrupted(tiny_models, tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("whole"), tiny.settings([tiny_models / "llama"])
    tiny.write_study(folder, settings)
    assert tiny.command(folder, *RUN, prelude=SMALL_PIECES)[0] == 0
    return settings, tiny.results(folder)


def assert_finished(folder, expected, **tolerance):
    for ours, theirs in zip(tiny.results(folder), expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, **tolerance or {"check_exact": True})
    assert not list(folder.rglob("*.tmp*")) + list(folder.rglob("*.npy"))
    assert not list((folder / ".layeratlas/scratch").glob("*/"))


def test_kills_at_every_stage_lose_nothing(uninterrupted, tmp_path):
    settings, expected = uninterrupted
    tiny.write_study(tmp_path, settings)
    publish(tmp_path / "store.duckdb", {}, descriptions={"earlier": "It stays."})
    printed = ""
    for moment in ("000002.parquet", "states-3-*.npy", "part", "store.duckdb"):
        prelude = at_rename(moment, "os.kill(os.getpid(), signal.SIGKILL)")
        # This returns only when the tagging workers, which share its output, have ended too.
        status, said = tiny.command(tmp_path, *RUN, prelude=prelude)
        printed += said
        assert status == -signal.SIGKILL
        assert Store(tmp_path / "store.duckdb").query("FROM studies")["study"].tolist() == [
            "earlier"
        ]
        if moment.startswith("states"):
            _, listing = tiny.command(tmp_path, "status", *RUN[1:])
            assert (listing.count("Started"), listing.count("Lacking")) == (1, 2)
    assert "extracting (3 of" in printed
    status, said = tiny.command(tmp_path, *RUN, prelude=SMALL_PIECES)
    assert status == 0 and "0 computed" in said
    assert_finished(tmp_path, expected)


# A worker is then still importing, and has not yet chosen to ignore the signal.
AS_A_WORKER_STARTS = """
import time
submit = tagging.ProcessPoolExecutor.submit
def interrupted(*arguments):
    future = submit(*arguments)
    time.sleep(0.15)
    os.killpg(0, signal.SIGINT)
    return future
tagging.ProcessPoolExecutor.submit, tagging.cores = interrupted, lambda: 2
"""


def test_ctrl_c_and_a_full_disk_end_clearly_and_resume(uninterrupted, tmp_path):
    settings, expected = uninterrupted
    tiny.write_study(tmp_path, settings)
    later = at_rename("000002.parquet", "os.killpg(0, signal.SIGINT)")
    for prelude in (SMALL_PIECES + AS_A_WORKER_STARTS, later):
        status, printed = tiny.command(tmp_path, *RUN, prelude=prelude, start_new_session=True)
        assert status == 130 and "the same command resumes" in printed
    if Path("/dev/full").exists():
        full = "write = extraction.write_npy\n"
        full += "extraction.write_npy = lambda _, *a: write(pathlib.Path('/dev/full'), *a)"
        status, printed = tiny.command(tmp_path, *RUN, prelude=SMALL_PIECES + full)
        assert status == 1 and "The disk is full" in printed
    assert tiny.command(tmp_path, *RUN, prelude=SMALL_PIECES)[0] == 0
    assert_finished(tmp_path, expected)


def test_two_runs_into_one_store_lose_nothing(uninterrupted, tmp_path):
    settings, _ = uninterrupted
    names = [tiny.write_study(tmp_path, settings | {"name": n}, f"{n}.toml") for n in "ab"]
    slow = at_rename("store.duckdb", "__import__('time').sleep(2)")
    runs = [tiny.start(tmp_path, "run", name, *RUN[2:], prelude=slow) for name in names]
    assert [(run.communicate(timeout=300), run.returncode)[1] for run in runs] == [0, 0]
    assert tiny.query(tmp_path, "FROM parts").groupby("study").size().to_dict() == {"a": 3, "b": 3}


WORKER_PRELOAD = """
import contextlib, os, signal
from layeratlas.pipeline import model
# Dask runs a preload file twice.
load, states, calls = model.__dict__.setdefault(
    "plain", (model._load_network, model.LanguageModel.last_states, [])
)
def counted(checkpoint):
    print(os.getpid(), file=open("loads", "a"), flush=True)
    return load(checkpoint)
def fatal_once(self, sequences):
    calls.append(1)
    with contextlib.suppress(FileExistsError):
        if len(calls) == 2:
            os.mkdir("killed")
            os.kill(os.getpid(), signal.SIGKILL)
    return states(self, sequences)
model._load_network, model.LanguageModel.last_states = counted, fatal_once
"""


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on this machine. One is killed in the middle of a task."""
    (tmp_path / "preload.py").write_text(WORKER_PRELOAD)
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", *common, "--nthreads", "1", "--no-nanny", "--preload", "preload.py"]
    quiet = {"cwd": tmp_path, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *arguments], **quiet)
        for arguments in (["scheduler", *common, "--port", "0"], worker, worker)
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client.scheduler.address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(
    uninterrupted, cluster, tmp_path
):
    settings, expected = uninterrupted
    tiny.write_study(tmp_path, settings)
    status, printed = tiny.command(tmp_path, *RUN, "--scheduler", cluster, prelude=SMALL_PIECES)
    assert status == 0, printed
    assert_finished(tmp_path, expected, rtol=1e-4)
    loads = (tmp_path / "loads").read_text().split()
    assert (tmp_path / "killed").exists() and len(loads) == len(set(loads)) == 2

    broken = shutil.copytree(settings["models"][0], tmp_path / "broken")
    (broken / "model.safetensors").unlink()
    tiny.write_study(tmp_path, settings | {"models": [str(broken)]})
    status, printed = tiny.command(tmp_path, *RUN, "--scheduler", cluster, prelude=SMALL_PIECES)
    assert status == 1 and printed.count("Failed: broken") == 3 and "safetensors" in printed

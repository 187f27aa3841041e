"""How long a change of control takes, and whether twenty sessions at once see an error.

    python benchmarks/dashboard.py [STORE]

Each server runs on localhost and is driven over its websocket, as a browser drives it. A change is
timed from the click's message to the end of the page's run, so drawing is left out. Each view's
timed changes go to slices that it has not shown before, but an earlier view may have left the same
figure in the cache.
"""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import duckdb
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from layeratlas.app.commands.sharing import ENTRY_SCRIPT, STORE_VARIABLE
from layeratlas.db.locations import readable_store

PAGES = ("dimension", "transition", "words", "hyperbolicity", "compare", "models")
SESSIONS, CLICKS, COPIES = 20, 15, 10
OPTIONS_TIMED = 3
MINIMAL_PAGE = """
import altair as alt, numpy as np, pandas as pd, streamlit as st
seed = st.selectbox("Seed", range(10))
rows = pd.DataFrame({"x": np.arange(77) % 7, "c": np.arange(77) // 7})
rows["y"] = np.random.default_rng(seed).random(77)
st.altair_chart(alt.Chart(rows).mark_line().encode(x="x", y="y", color="c:N"))
"""


class Visitor:
    """One browser tab."""

    def __init__(self, connection: Any) -> None:
        self.connection, self.page, self.query = connection, "", ""
        self.controls: dict[str, Any] = {}
        self.errors: list[str] = []

    def open(self, page: str) -> None:
        self.page, self.query = page, ""
        self._run(BackMsg())

    def options(self, label: str) -> list[str]:
        options = self.controls[label].options if label in self.controls else []
        return [getattr(option, "content", option) for option in options]

    def choose(self, label: str, option: str) -> float:
        """Click, and return the seconds until the page has been sent."""
        message, control = BackMsg(), self.controls[label]
        state = message.rerun_script.widget_states.widgets.add(id=control.id)
        if control.DESCRIPTOR.name == "Selectbox":
            state.string_value = option
        else:
            state.string_array_value.data.append(option)
        return self._run(message)

    def _run(self, message: Any) -> float:
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        self.controls, start = {}, time.perf_counter()
        self.connection.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(self.connection.recv(timeout=120))
            element = reply.delta.new_element
            kind = element.WhichOneof("type")
            if kind in ("selectbox", "button_group", "multiselect"):
                self.controls[getattr(element, kind).label] = getattr(element, kind)
            elif kind == "exception" or '<p class="la-error"' in element.html.body:
                self.errors.append(element.exception.type or element.html.body)
            elif reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif reply.HasField("script_finished"):
                return time.perf_counter() - start


@contextmanager
def visitor(port: int) -> Iterator[Visitor]:
    address = f"ws://localhost:{port}/_stcore/stream"
    with connect(address, max_size=None, proxy=None, open_timeout=60) as connection:
        yield Visitor(connection)


@contextmanager
def server(script: Path, store: Path) -> Iterator[int]:
    with socket.create_server(("localhost", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    process = subprocess.Popen(
        [*command, "--server.address=localhost"],
        env=os.environ | {STORE_VARIABLE: str(store)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while process.poll() is None and not _listening(port):
            time.sleep(0.2)
        yield port
    finally:
        process.terminate()
        process.wait()


def enlarged(store: Path, path: Path) -> Path:
    """The store with each of its studies COPIES times, under other names."""
    shutil.copyfile(store, path)
    with duckdb.connect(path) as connection:
        tables = connection.execute("""
            SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_name)
            WHERE column_name = 'part_id'
        """).fetchall()
        (step,) = connection.execute("SELECT max(part_id) + 1 FROM parts").fetchall()[0]
        for copy in range(1, COPIES):
            for (table,) in tables:
                renamed = f", '~{copy} ' || study AS study, key || {copy} AS key" * (
                    table == "parts"
                )
                connection.execute(f"""
                    INSERT INTO {table}
                    SELECT * REPLACE (part_id + {copy * step} AS part_id {renamed})
                    FROM {table} WHERE part_id < {step}
                """)
    return path


def time_view(ours: Visitor, large: Visitor, minimal: Visitor) -> list[tuple[float, ...]]:
    """Each control of the open view in turn. The three servers alternate, to share any noise."""
    times = []
    for label in [label for label in ours.controls if label not in ("View", "Study")]:
        control, options = ours.controls.get(label), ours.options(label)
        if control is None:
            continue
        current = [control.default] if isinstance(control.default, int) else list(control.default)
        others = [option for at, option in enumerate(options) if at not in current]
        for option in others[-OPTIONS_TIMED:]:
            if option in ours.options(label) and option in large.options(label):
                seed = random.choice(minimal.options("Seed"))
                clicks = (ours, label, option), (large, label, option), (minimal, "Seed", seed)
                times.append(tuple(tab.choose(*click) for tab, *click in clicks))
    return times


def latency(ports: list[int]) -> None:
    print(
        f"{'View':44}{'changes':>8}{'ms':>7}{'minimal':>9}{'ratio':>7}{'10x store':>11}{'ratio':>7}"
    )
    every = []
    for page in PAGES:
        with visitor(ports[0]) as first:
            first.open(page)
            views = first.options("View")
        for view in views:
            with ExitStack() as stack:
                ours, large, minimal = (stack.enter_context(visitor(port)) for port in ports)
                minimal.open("")
                for tab in (ours, large):
                    tab.open(page)
                    tab.choose("View", view)
                times = time_view(ours, large, minimal)
            if errors := ours.errors + large.errors:
                raise RuntimeError(f"{page}, {view}: {errors}")
            if times:
                _print_row(f"{page}: {view}", times)
            every += times
    _print_row("All changes", every)
    ours, _, minimal = zip(*every, strict=True)
    slow = quantiles(ours, n=10)[-1]
    print(
        f"Nine in ten take under {1000 * slow:.0f} ms, {slow / median(minimal):.1f}x the minimal."
    )


def crowd(port: int) -> None:
    def browse(seed: int) -> tuple[list[float], list[str]]:
        rng, times = random.Random(seed), []
        with visitor(port) as tab:
            tab.open("")
            for click in range(CLICKS):
                if click % 3 == 0 or not tab.controls:
                    tab.open(rng.choice(PAGES))
                if labels := sorted(tab.controls):
                    label = rng.choice(labels)
                    times.append(tab.choose(label, rng.choice(tab.options(label))))
        return times, tab.errors

    with ThreadPoolExecutor(SESSIONS) as pool:
        results = list(pool.map(browse, range(SESSIONS)))
    times = [each for found, _ in results for each in found]
    errors = [error for _, found in results for error in found]
    print(
        f"{SESSIONS} sessions at once, clicking without a pause: {len(times)} changes, "
        f"{len(errors)} errors, median {1000 * median(times):.0f} ms, slowest {max(times):.1f} s"
    )
    for error in set(errors):
        print(error)


def main(store: Path | None = None) -> None:
    store = readable_store(store).absolute()
    print(f"Store: {store.name}, {store.stat().st_size / 1e6:.1f} MB. Times are medians.")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        # The minimal page runs under the dashboard's settings.
        shutil.copytree(ENTRY_SCRIPT.with_name(".streamlit"), folder / ".streamlit")
        (minimal := folder / "minimal.py").write_text(MINIMAL_PAGE)
        large = enlarged(store, folder / "large.duckdb")
        served = (ENTRY_SCRIPT, store), (ENTRY_SCRIPT, large), (minimal, store)
        latency([stack.enter_context(server(*each)) for each in served])
    with server(ENTRY_SCRIPT, store) as port:
        crowd(port)


def _print_row(name: str, times: list[tuple[float, ...]]) -> None:
    ours, large, minimal = (1000 * median(column) for column in zip(*times, strict=True))
    print(
        f"{name:44}{len(times):8}{ours:7.0f}{minimal:9.0f}{ours / minimal:7.1f}"
        f"{large:11.0f}{large / ours:7.1f}"
    )


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("localhost", port)) == 0


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

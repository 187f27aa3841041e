"""The commands, from start to exit, and the queries, on the shipped atlas."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from layeratlas.db import analysis
from layeratlas.db.locations import SHIPPED_STORE
from layeratlas.db.store import Store

from .timing import command, timed

COMMANDS = [
    "--help",
    "regime --total 10000 --words 78 --k 128",
    "regime labels.csv --column word --k 128",
    "match labels.csv --column word --group group --out matched.csv",
    "measure 1000x768.npy",
    "measure 10000x576.npy",
    "status",
    "verify",
    "report",
]


def main(data):
    rng = np.random.default_rng(1)
    with TemporaryDirectory() as folder:
        words = {
            "word": rng.zipf(1.3, 1_000_000) % 50_000,
            "group": rng.integers(2, size=1_000_000),
        }
        pd.DataFrame(words).map("w{}".format).to_csv(Path(folder, "labels.csv"), index=False)
        for shape in [(1000, 768), (10_000, 576)]:
            np.save(
                Path(folder, "{}x{}.npy".format(*shape)), rng.standard_normal(shape, np.float32)
            )
        for line in COMMANDS:
            seconds, _ = timed(lambda line=line: command(*line.split(), folder=folder), 1)
            print(f"  layeratlas {line}: {seconds:.2f} s", flush=True)
    store = Store(SHIPPED_STORE)
    levels = [series for series in analysis.id_series(store) if series.design == "levels"]
    prompts = [s for s in analysis.hyperbolicity_series(store) if s.design == "prompts"]
    queries = {
        "id_curves": lambda: analysis.id_curves(store, levels[0]),
        "observed_transitions": lambda: analysis.observed_transitions(store, levels[0]),
        "depth_profiles": lambda: analysis.depth_profiles(store, prompts[-1]),
        "claim_verdicts": lambda: analysis.claim_verdicts(store),
    }
    for name, query in queries.items():
        print(f"  {name}: {timed(query)[0] * 1000:.0f} ms")

"""Time and peak memory at the usual size and at ten times it, each in a process of its own."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import pandas as pd
import psutil

from .inputs import prose

SEARCH = """
import numpy as np, pandas
from layeratlas.geometry import intrinsic_dimension
X = np.random.default_rng(0).standard_normal(({size}, 576), np.float32)
start = perf_counter()
intrinsic_dimension(X, device="cpu")
"""
TAGGING = """
from layeratlas.pipeline.study import Corpus
from layeratlas.pipeline.tagging import find_tagger, tag_corpus
corpus = Corpus(domain="prose", path="{size}.parquet")
start = perf_counter()
tag_corpus(corpus, Path(), find_tagger(corpus, Path()), Path("tags-{size}"))
"""
# One layer of a paper-sized partition is 1 GB. More layers must not need more memory.
STATES = """
import numpy as np
from layeratlas.pipeline.extraction import States, write_npy
chunks = {{f"{{i}}.npy": np.arange(7625) for i in range(8)}}
layer = np.ones((7625, 4096), np.float32)
for name in chunks:
    write_npy(Path(name), ({size}, *layer.shape), [layer] * {size})
start = perf_counter()
for i in range({size}):
    States(chunks).layer(Path(), i)
"""


def measure(work, program, size, folder):
    whole = "from pathlib import Path\nfrom time import perf_counter\n" + program.format(size=size)
    arguments = [sys.executable, "-c", whole + "print(perf_counter() - start)"]
    process = psutil.Popen(arguments, cwd=folder, stdout=subprocess.PIPE)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        sleep(0.05)
    print(
        f"  {work.format(size)}: {float(process.stdout.read()):.3g} s, {peak / 1e9:.2f} GB",
        flush=True,
    )


def main(data):
    with TemporaryDirectory() as folder:
        for size in (10_000, 100_000):
            measure("ID of {:,} x 576", SEARCH, size, folder)
        for size in (200_000, 2_000_000):
            texts = pd.DataFrame({"text": list(prose(data, size))})
            texts.to_parquet(Path(folder, f"{size}.parquet"))
            measure("Tagging {:,} words", TAGGING, size, folder)
        for size in (1, 10):
            measure("Reading {} layers of 61,000 x 4,096", STATES, size, folder)

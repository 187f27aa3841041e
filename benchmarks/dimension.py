"""Intrinsic dimension against DADApy, and the neighbour search against three libraries."""

import json
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from layeratlas.geometry import intrinsic_dimension
from layeratlas.geometry.devices import Cpu
from layeratlas.geometry.neighbours import nearest_neighbours

from .inputs import token_states
from .timing import agreement, compare, timed

ROOT = Path(__file__).parents[1]


def in_reference_environment(module, *arguments):
    program = [ROOT / ".venv-reference/bin/python", "-m", f"benchmarks.{module}", *arguments]
    return json.loads(subprocess.check_output(program, cwd=ROOT))


def against_dadapy(name, X):
    ours, table = timed(lambda: intrinsic_dimension(X, device="cpu"), 3 if X.size < 1e7 else 2)
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "X.npy"), X)
        theirs, dimensions = in_reference_environment("with_dadapy", Path(folder, "X.npy"))
    remark = agreement(table.query("estimator == 'gride'")["dimension"], dimensions, 1e-4)
    compare(f"GRIDE and MLE, {name}, {len(X):,} x {X.shape[1]:,}", ours, "DADApy", theirs, remark)


def time_faiss(X, k):
    import faiss

    return timed(lambda: np.sqrt(faiss.knn(X, X, k + 1)[0][:, 1:]), 2)


def against_searches(name, X, k=512):
    import torch
    from sklearn.neighbors import NearestNeighbors

    tensor = torch.from_numpy(X)
    peers = {
        "scikit-learn": lambda: NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(X).kneighbors()[0],
        "torch": lambda: torch.cat(
            [torch.cdist(rows, tensor).topk(k + 1, largest=False)[0] for rows in tensor.split(500)]
        )[:, 1:].numpy(),
    }
    results = {peer: timed(search, 2) for peer, search in peers.items()}
    # Loaded into the same process, faiss slows scikit-learn down.
    with ProcessPoolExecutor(1) as apart:
        results["faiss"] = apart.submit(time_faiss, X, k).result()
    best = min(results, key=lambda peer: results[peer][0])
    for indices in (False, True):
        ours, found = timed(lambda i=indices: nearest_neighbours(X, k, indices=i, device=Cpu()))
        remark = agreement(found.distances, results["scikit-learn"][1], 2e-3)
        work = f"Neighbours{' with indices' * indices}, {name}"
        compare(work, ours, f"{best} (the fastest)", results[best][0], remark)


def main(data):
    rng, states = np.random.default_rng(0), token_states(data, 10_000)[[1, 15, 30]]
    for shape in [(10_000, 576), (10_000, 4096), (1000, 576), (50_000, 576)]:
        against_dadapy("Gaussian", rng.standard_normal(shape, np.float32))
    for layer, X in zip((1, 15, 30), states, strict=True):
        against_dadapy(f"SmolLM2-135M layer {layer}", X)
    against_dadapy("SmolLM2-135M layer 15", states[1, :1000])
    against_searches("Gaussian", rng.standard_normal((10_000, 576), np.float32))
    against_searches("SmolLM2-135M layer 15", states[1])

"""Recomputing stored results from kept hidden states, with other people's implementations."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from skdim.id import MLE
lazy from sklearn.neighbors import NearestNeighbors

from ..geometry.estimators import with_skdim
from .dadapy_process import Gride, dadapy_gride
from .locations import kept_states
from .store import Store
from .verify import Finding

TOLERANCE = 1e-4
"""Relative to the recomputed value, or absolute where that is below 1."""

_GRIDE = "GRIDE against DADApy"
# The results that each check covers.
_CHECKS = {
    _GRIDE: "estimator = 'gride'",
    "Other estimators against scikit-dimension": "estimator NOT IN ('gride', 'same-word fraction')",
    "Same-word fraction against scikit-learn": "estimator = 'same-word fraction'",
}
_NO_DADAPY = "Install dadapy in a Python 3.12 environment, and name its python with --dadapy."
_NO_SKDIM = (
    'scikit-dimension is not installed. In the project\'s folder: pip install ".[reference]"'
)
_NEVER_KEPT = {
    "hyperbolicity": Finding(
        "Recomputing hyperbolicity", "not checked", "The hidden states of prompts are not kept."
    ),
    "measured": Finding(
        "Recomputing your own vectors", "not checked", "The store keeps no copy of them."
    ),
}
# scikit-learn breaks the ties between duplicates by their order, so those layers are left out.
_RESULTS = """
    SELECT key, study, model, domain, condition, layer, estimator, k, value, n_points
    FROM (
        SELECT part_id, condition, layer, estimator, k, dimension AS value, n_points
        FROM estimate_rows JOIN layer_rows USING (part_id, condition, layer)
        UNION ALL
        SELECT part_id, condition, layer, 'same-word fraction', NULL, fraction, n_points
        FROM layer_rows JOIN condition_rows USING (part_id, condition)
        WHERE n > 1 AND n_points = n_samples
    ) JOIN parts USING (part_id)
    WHERE value IS NOT NULL AND key IN $keys::VARCHAR[]
"""


def recompute(
    store: Store, *, sample: int = 10, seed: int = 0, dadapy: Path | None = None
) -> list[Finding]:
    """Recompute up to `sample` random results with each reference, and say what was left out.

    `dadapy` is a Python interpreter that can import DADApy.
    """
    parts = store.query("SELECT key, if(design = 'measured', design, kind) AS kind FROM parts")
    keys = parts.loc[parts["kind"] == "dimension", "key"].tolist()
    kept = [key for key in keys if kept_states(store.path, key).is_dir()]
    findings = []
    for check, covered in _CHECKS.items() if kept else ():
        results = store.query(
            f"{_RESULTS} AND {covered} "
            "ORDER BY md5(concat_ws(' ', $seed, key, condition, layer, estimator, k)) LIMIT $size",
            {"keys": kept, "seed": str(seed), "size": sample},
        )
        if results.empty:
            continue
        if check == _GRIDE and dadapy:
            with dadapy_gride(dadapy) as gride:
                findings.append(_compare(check, store.path, results, gride))
        elif check != _GRIDE and find_spec("skdim"):  # It brings scikit-learn.
            findings.append(_compare(check, store.path, results))
        else:
            advice = _NO_DADAPY if check == _GRIDE else _NO_SKDIM
            findings.append(Finding(check, "not checked", advice))
    if len(kept) < len(keys):
        reason = (
            f"{len(keys) - len(kept):,} of {len(keys):,} parts have no kept hidden states in "
            f"{kept_states(store.path, '')}. A study keeps them with keep_states = true."
        )
        findings.append(Finding("Recomputing intrinsic dimension", "not checked", reason))
    return findings + [_NEVER_KEPT[kind] for kind in _NEVER_KEPT if kind in set(parts["kind"])]


def _compare(check: str, store: Path, results: pd.DataFrame, gride: Gride | None = None) -> Finding:
    faults, worst = [], 0.0
    for result in results.to_dict("records"):
        name, k = result["estimator"], result["k"]
        place = "{study}, {model}, {domain}, condition {condition}, layer {layer}".format_map(
            result
        ) + (f", {name}" if pd.isna(k) else f", {name} at k = {k}")
        folder = kept_states(store, result["key"])
        try:
            points, words = _kept_condition(folder, result["condition"], result["layer"])
        except (OSError, ValueError, LookupError, EOFError) as error:
            faults.append(f"{place}: the kept states in {folder} cannot be read ({error})")
            continue
        if len(points) != result["n_points"]:
            faults.append(f"{place}: stored {result['n_points']} points, kept {len(points)}")
            continue
        again = _reference(name, k, points, words, gride)
        difference = abs(result["value"] - again) / max(again, 1)
        worst = max(worst, difference)
        if not difference <= TOLERANCE + _one_neighbour(name, words):
            faults.append(f"{place}: stored {result['value']:.6g}, recomputed {again:.6g}")
    if faults:
        return Finding(check, "failed", "\n".join(faults))
    return Finding(check, "passed", f"{len(results)} results, largest difference {worst:.1e}")


def _kept_condition(folder: Path, condition: int, layer: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points of a condition at a layer, with their words as numbers."""
    samples = pd.read_parquet(folder / "samples.parquet")
    samples = samples.loc[samples["condition"] == condition]
    points = np.load(folder / "states.npy", mmap_mode="r")[layer, samples["row"].to_numpy()]
    if not len(points) or not np.isfinite(points).all():
        raise ValueError("they are empty or not finite")
    first = np.sort(np.unique(points, axis=0, return_index=True)[1])
    return points[first].astype(np.float64), pd.factorize(samples["word"])[0][first]


def _one_neighbour(name: str, words: np.ndarray) -> float:
    """How far a same-word fraction moves when rounding swaps one point's last neighbour."""
    if name != "same-word fraction":
        return 0
    counts = np.bincount(words)
    counts = counts[counts > 1]
    return float(1 / counts.sum() / (counts.min() - 1)) if len(counts) else 0


def _reference(
    name: str, k: Any, points: np.ndarray, words: np.ndarray, gride: Gride | None
) -> float:
    if name not in ("gride", "mle", "same-word fraction"):
        return with_skdim(name, points).dimension
    # The references take distances from a Gram matrix, which cancels far from the origin.
    points = points - points.mean(axis=0)
    if gride:
        return gride(points, int(k))
    if name == "mle":
        return float(MLE().fit(points, n_neighbors=int(k)).dimension_)
    return _same_word_fraction(points, words)


def _same_word_fraction(points: np.ndarray, words: np.ndarray) -> float:
    scales = np.bincount(words)[words] - 1
    search = NearestNeighbors(n_neighbors=max(int(scales.max()), 1)).fit(points)
    near = search.kneighbors(return_distance=False)
    shares = [np.mean(words[near[i, :k]] == words[i]) for i, k in enumerate(scales) if k]
    return float(np.mean(shares))

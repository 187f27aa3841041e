"""ID, the same-word fraction and hyperbolicity of a user's own vectors."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...db.delimited import plain
from ...db.files import digest
from ...db.inputs import Source, check_size, limits_of
from ...db.labels import LABEL_NAMES, check_not_classes, label_table, read_labels
from ...db.measured import MeasuredLayer, add_measured
from ...db.vectors import Vectors, read_vectors
from ...geometry.arguments import as_points
from ...geometry.condition import measure_condition
from ...geometry.devices import Cpu
from ...geometry.dimension import DEFAULT_SCALES, requests
from ...geometry.duplicates import distinct
from ...geometry.four_point import hyperbolicity
from ...geometry.regimes import regime_shares
from ...geometry.same_word import word_numbers
from ...geometry.sinks import SINK_NORM_RATIO, find_sinks
from .wording import ALL_DISTINCT


@dataclass(frozen=True)
class Cloud:
    """Vectors that have been read, with the word of each point as a number from 0."""

    source: Source
    vectors: Vectors
    words: np.ndarray | None
    notes: list[str]

    @property
    def counts(self) -> np.ndarray | None:
        return None if self.words is None else np.bincount(self.words)


@dataclass(frozen=True)
class Measured:
    cloud: Cloud
    layers: list[MeasuredLayer]
    settings: dict[str, Any]
    notes: list[str]

    def dimension_table(self) -> pd.DataFrame:
        """layer, estimator, k, dimension, error, note, regime, the three shares and rho_min."""
        rows = []
        for each in self.layers:
            for (estimator, k), estimate in each.measurement.estimates.items():
                row = {"layer": each.layer, "estimator": estimator, "k": k, **vars(estimate)}
                if each.counts is not None and k is not None and k < each.counts.sum():
                    found = regime_shares(each.counts, k)
                    row |= {"regime": found.name, **found.shares, "rho_min": found.rho_min}
                rows.append({**row, "regime": row.get("regime")})
        return pd.DataFrame(rows).astype({"k": "Int64"})

    def layer_table(self) -> pd.DataFrame:
        """layer, n_points (distinct), same_word_fraction, its chance, and δ with its null."""
        m = self.cloud.counts
        m = np.empty(0) if m is None else m[m > 1]
        chance = (
            np.average(m - 1, weights=m) / (self.cloud.vectors.shape[1] - 1) if m.size else None
        )
        return pd.DataFrame(
            {
                "layer": each.layer,
                "n_points": each.measurement.n_points,
                "same_word_fraction": each.measurement.fraction,
                "chance": chance,
                **{name: values[0] for name, values in vars(each.hyperbolicity).items()},
            }
            for each in self.layers
        )


def read_cloud(
    source: Source,
    labels: Source | None = None,
    column: str | None = None,
    *,
    key: str | None = None,
    ignore: Collection[str] = (),
    last_word: bool | None = None,
) -> Cloud:
    """Without a file of labels, they are the vectors' own `column`, or one named word or label."""
    own = [column] if column is not None and labels in (None, source) else []
    vectors = read_vectors(source, key, [*ignore, *own])
    depth, total, _ = vectors.shape
    if labels is None and (column := column or _label_column(source, ignore)) is None:
        unknown = "Without labels, the regime of each ID and the same-word fraction are unknown."
        return Cloud(source, vectors, None, [*vectors.notes, unknown])
    labels = labels or source
    found = read_labels(labels, column, last_word=last_word, count=total)
    rows = found.samples["row"]
    if len(rows) != total or rows.iloc[-1] - rows.iloc[0] != total - 1 or rows.iloc[0] > 0:
        swap = " If the points come first, swap the first two axes." * (len(rows) == depth > 1)
        raise ValueError(
            f"{source.name} has {total:,} points and {labels.name} has {len(rows):,} labels. "
            f"Each point needs one label, in the same order.{swap} {' '.join(found.notes)}"
        )
    words = word_numbers(found.samples["word"], total)
    advice = [ALL_DISTINCT] * int(found.counts.max() == 1)
    return Cloud(source, vectors, words, [*vectors.notes, *found.notes, *advice])


def measure_cloud(
    cloud: Cloud,
    k: Iterable[int] = DEFAULT_SCALES,
    estimators: Iterable[str] = ("gride", "mle"),
    *,
    quadruples: int = 2000,
    seed: int = 0,
    distance: str = "euclidean",
    progress: Callable[[int], None] = lambda done: None,
) -> Measured:
    """Measure each layer in turn. `distance` is that of δ, and `progress` counts layers done."""
    scales = sorted(k)
    wanted = requests(scales, estimators)
    _, total, _ = cloud.vectors.shape
    check_size(cloud.source, neighbours=total * max((s for s in scales if s < total), default=0))
    notes, counts = list(cloud.notes), cloud.counts
    searched = cloud.words
    if (
        counts is not None
        and len(counts) > 1
        and total * (counts.max() - 1) > limits_of(cloud.source).neighbours
    ):
        searched = None
        notes.append(
            f"The same-word fraction is left out: a word has {counts.max():,} samples, too many "
            "neighbours to search for each point. Take a sample."
        )
    layers, with_sinks = [], []
    for number, values in cloud.vectors.layers.items():
        points = np.ascontiguousarray(as_points(values))
        four_point = hyperbolicity(
            points[None], quadruples, seed, distance=distance, controls=True, device="cpu"
        )
        layer = MeasuredLayer(
            number, measure_condition(points, searched, wanted, Cpu()), counts, four_point
        )
        if cloud.words is not None and layer.measurement.n_points < total:
            layer = replace(layer, counts=_distinct_counts(points, cloud.words))
        layers.append(layer)
        if find_sinks(points[None]).any():
            with_sinks.append(number)
        progress(len(layers))
    if repeated := [each.layer for each in layers if each.measurement.n_points < total]:
        notes.append(
            f"Exact duplicates ({_layers_text(repeated)}) count once for ID and its regime."
        )
    if with_sinks and distance == "euclidean":
        notes.append(
            f"Some points have over {SINK_NORM_RATIO} times the median norm "
            f"({_layers_text(with_sinks)}). Like attention sinks, they can set the diameter alone "
            "and push δ_rel towards 0. Measure without them too."
        )
    settings = {"estimators": wanted, "quadruples": quadruples, "seed": seed, "distance": distance}
    return Measured(cloud, layers, settings, notes)


def add_to_store(
    measured: Measured, store: Path | None, name: str, *, replace: bool = False
) -> Path:
    """Add the results under `name`, and return the store's path."""
    cloud = measured.cloud
    content = hashlib.sha256()
    for values in [*cloud.vectors.layers.values(), *([] if cloud.words is None else [cloud.words])]:
        content.update(np.ascontiguousarray(values).data)
    return add_measured(
        store,
        name,
        cloud.vectors,
        cloud.counts,
        measured.layers,
        measured.settings,
        data_key=digest(content.hexdigest(), list(cloud.vectors.layers), cloud.vectors.shape),
        replace=replace,
    )


def _label_column(source: Source, ignore: Collection[str]) -> str | None:
    """The column or array that holds labels beside the vectors, if its name says so."""
    ignored = set(map(plain, ignore))
    table = label_table(source)
    named = [name for name in table.columns if plain(name) in set(LABEL_NAMES) - ignored]
    if len(named) > 1:
        raise ValueError(
            f"It is unclear which column of {source.name} holds the labels. Name one with "
            f"--column: {', '.join(map(repr, named))}."
        )
    if named:
        check_not_classes(table, table.position(named[0]))
    return named[0] if named else None


def _distinct_counts(points: np.ndarray, words: np.ndarray) -> np.ndarray:
    _, first = np.unique(distinct(points).owner, return_index=True)
    return np.unique(words[first], return_counts=True)[1]


def _layers_text(numbers: list[int]) -> str:
    return f"layer{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"

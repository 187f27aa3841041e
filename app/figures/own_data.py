"""Figures of a visitor's own design, labels and vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...geometry.regimes import REGIMES, regime
from ..charts import dimension, hyperbolicity, transition
from ..checks.balanced import DesignCheck
from ..checks.comparison import Comparison
from ..checks.labelled import CountsCheck
from ..checks.matching import Matched
from ..checks.measuring import Measured
from .dimension import with_regimes
from .figure import Figure
from .words import across_regimes, missing, named

_SHARES = ("regime", *REGIMES, "rho_min")


def design(check: DesignCheck) -> Figure:
    m = check.m
    scales = {
        check.k,
        m - 1,
        m,
        2 * m - 2,
        2 * m - 1,
        *np.geomspace(1, check.total, 90).astype(int),
    }
    found = {
        k: regime(check.total, check.words, int(k)) for k in sorted(scales) if 2 <= k < check.total
    }
    data = pd.DataFrame(
        {"k": k, "regime": at.name, "rho_min": at.rho_min} for k, at in found.items()
    )
    return Figure(
        "The regime at every scale",
        f"N = {check.total:,} · n = {check.words:,} · m = {m:,}",
        data,
        transition.scales(data, check.k),
        notes=["ρ_min is the least share of a point's k neighbours that must have another word."],
    )


def scales(check: CountsCheck) -> Figure:
    return Figure(
        "The share of points in each regime",
        f"N = {check.total:,} · n = {check.words:,}",
        check.scales,
        transition.regime_shares(check.scales, "k"),
        columns=("k", *_SHARES),
    )


def groups(compared: Comparison) -> Figure:
    return Figure(
        "Each group's regimes",
        f"k = {compared.k:,}",
        compared.groups,
        transition.regime_shares(compared.groups, "group"),
        columns=("group", "total", "words", *_SHARES),
    )


def matched(found: Matched) -> Figure:
    return Figure(
        "The matched subsample",
        f"seed {found.seed}",
        found.groups,
        columns=("group", "words_before", "total_before", "words", "total"),
        notes=[found.summary, *found.spreadsheet_notes()],
    )


def measured(found: Measured) -> Sequence[Figure]:
    depth, total, width = found.cloud.vectors.shape
    about = f"{found.cloud.source.name} · {total:,} points of width {width:,}"
    table: Any = found.dimension_table()
    layers: Any = found.layer_table().rename(columns={"same_word_fraction": "fraction"})
    figures = [
        _estimates(f"ID by {named(estimator)}", about, data, depth > 1)
        for estimator, data in table.groupby("estimator")
    ]
    drawn = depth > 1 and layers["delta_rel"].count()
    columns = ("layer", "n_points", "fraction", "chance", "delta_rel", "null_delta_rel")
    whole = Figure(
        "Same-word fraction and δ_rel",
        about,
        layers,
        hyperbolicity.single_profile(layers) if drawn else None,
        columns=columns,
        notes=[*["Dashed: the null."] * bool(drawn), *missing(layers, "delta_rel")],
    )
    return [*figures, whole]


def _estimates(title: str, about: str, data: Any, stacked: bool) -> Figure:
    chart = None
    if data["dimension"].count():
        if stacked:
            names = [f"k = {k:,}" for k in data["k"]]
            chart = dimension.regime_curves(with_regimes(data.assign(curve=names)))
        else:
            chart = dimension.scale_curve(data)
    return Figure(
        title,
        about,
        data,
        chart,
        columns=() if stacked else ("k", "dimension", "error", "regime"),
        notes=missing(data, "dimension"),
        warning=across_regimes(data),
    )

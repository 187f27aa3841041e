"""Geometry's results as rows of the store, for the pipeline and for a user's own vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..geometry.condition import Measurement
from ..geometry.four_point import Hyperbolicity
from ..geometry.regimes import REGIMES, regime_shares
from .parts import rows_of


def condition_row(
    condition: int, n_samples: int, counts: np.ndarray | None, **facts: Any
) -> pa.Table:
    """A condition whose words occur `counts` times. `facts` fill its other columns."""
    n = m = None
    if counts is not None:
        n, m = len(counts), int(counts[0]) if counts.min() == counts.max() else None
    row = {"condition": condition, "n": n, "m": m, "n_samples": n_samples, **facts}
    return rows_of("condition_rows", _columns([row]))


def measurement_rows(
    condition: int, layer: int, measured: Measurement, counts: np.ndarray | None
) -> list[pa.Table]:
    """One condition at one layer."""
    place = {"condition": condition, "layer": layer}
    estimates = [
        {**place, "estimator": estimator, "k": k, **vars(estimate), **_regime_columns(counts, k)}
        for (estimator, k), estimate in measured.estimates.items()
    ]
    summary = {**place, "n_points": measured.n_points, "fraction": measured.fraction}
    return [
        rows_of("layer_rows", _columns([summary])),
        rows_of("estimate_rows", _columns(estimates)),
    ]


def prompt_row(example: str, prompt_tokens: int, **facts: Any) -> pa.Table:
    row = {"example": example, "prompt_tokens": prompt_tokens, **facts}
    return rows_of("prompt_rows", _columns([row]))


def four_point_rows(
    result: Hyperbolicity, *, example: str, span: str, tokens: str, distance: str, n_tokens: int
) -> pa.Table:
    """The result, with controls, of one stack of layers."""
    depth = len(result.delta)
    labels = {"example": example, "span": span, "tokens": tokens, "distance": distance}
    measured = ("delta", "diameter", "lower_gap", "null_delta_rel", "note")
    return rows_of(
        "four_point_rows",
        {
            **{name: [value] * depth for name, value in labels.items()},
            "layer": range(depth),
            "n_tokens": [n_tokens] * depth,
            **{name: getattr(result, name) for name in measured},
        },
    )


def _regime_columns(counts: np.ndarray | None, k: int | None) -> dict[str, Any]:
    if counts is None or k is None:
        return {}
    found = regime_shares(counts, k)
    shares = {f"{name}_share": found.shares[name] for name in REGIMES}
    return {"regime": found.name, "rho_min": found.rho_min, **shares}


def _columns(rows: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}

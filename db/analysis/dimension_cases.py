"""The statistic of each claim about intrinsic dimension, for each case that a store holds."""

import pandas as pd

from ..store import Store
from .dimension import class_comparison, regime_map, same_word_curves
from .series import ID_COLUMNS, IdSeries, id_series
from .transition import collapse_quality, curve_order, curve_peaks, observed_transitions, saturation

_SCALE = [*ID_COLUMNS, "k"]


def dimension_cases(store: Store) -> dict[str, pd.Series]:
    """For each claim's key, its statistic, indexed by the fields that name a case."""
    series = id_series(store)
    levels = [one for one in series if one.design == "levels"]
    classes = [one for one in series if one.design in ("naive", "matched")]
    return {
        **(_transition_cases(store, levels) if levels else {}),
        **(_regime_cases(store, levels) if levels else {}),
        **(_same_word_cases(store, levels) if levels else {}),
        **(_class_cases(store, classes) if classes else {}),
    }


def _over(table: pd.DataFrame, column: str, how: str, by: list[str] = ID_COLUMNS) -> pd.Series:
    """One number for each series or other group, from the rows that have a value."""
    return pd.Series(table.dropna(subset=column).groupby(by)[column].agg(how), dtype=float)


def _share(met: pd.Series) -> pd.Series:
    return pd.Series(met.groupby(ID_COLUMNS).mean())


def _transition_cases(store: Store, levels: list[IdSeries]) -> dict[str, pd.Series]:
    def on_time(table: pd.DataFrame) -> pd.Series:
        return _share(_over(table.query("enclosed and layer > 0"), "offset", "median", _SCALE) == 0)

    gride = observed_transitions(store, levels)
    # Curves of scales that lie close together collapse more easily than the paper's 16 to 512.
    scales = regime_map(store, levels).query("estimator == 'gride'")
    wide = _over(scales, "k", "max") >= 32 * _over(scales, "k", "min")
    collapse = _over(collapse_quality(store, levels).query("layer > 0"), "quality", "median")
    return {
        "transition": on_time(gride.query("word_class != 'mixed'")),
        "transition_mixed": on_time(gride.query("word_class == 'mixed'")),
        "transition_mle": on_time(observed_transitions(store, levels, estimator="mle")),
        "collapse": collapse.where(wide),
    }


def _regime_cases(store: Store, levels: list[IdSeries]) -> dict[str, pd.Series]:
    order = curve_order(store, levels).query("layer > 0")
    local, wide = order.query("regime == 'local'"), order.query("regime == 'global'")
    heights = [_over(t, "median_dimension", "min", [*_SCALE, "layer"]) for t in (local, wide)]
    steps = saturation(store, levels).query("layer > 0 and previous_rho_min >= 0.99")
    peaks = curve_peaks(store, levels).dropna(subset="mid_rise")
    peaks = peaks.assign(peaked=peaks["mid_rise"] >= 0.05)
    peaked = [_over(peaks.loc[peaks["regime"] == r], "peaked", "mean") for r in ("local", "global")]
    late = [
        _over(peaks.query(f"regime {relation} 'transition'"), "late_rise", "median", _SCALE)
        for relation in ("==", "!=")
    ]
    return {
        "two_regimes": _share((heights[1] - heights[0]).dropna() > 0),
        "local_order": _over(local.query("n_levels >= 3"), "correlation", "median"),
        "global_order": _over(wide.query("n_levels >= 3"), "correlation", "median"),
        "saturation": _over(steps.assign(change=steps["change"].abs()), "change", "median"),
        "mid_peak": pd.Series(pd.concat(peaked, axis=1).min(axis=1, skipna=False)),
        "late_peak": pd.Series((late[0] - late[1]).groupby(ID_COLUMNS).median()),
    }


def _same_word_cases(store: Store, levels: list[IdSeries]) -> dict[str, pd.Series]:
    curves = same_word_curves(store, levels).query("n > 1 and layer > 0")
    early = _over(curves.query("depth <= 0.5"), "fraction", "median", [*ID_COLUMNS, "n"])
    late = _over(curves.query("depth > 0.75"), "fraction", "min", [*ID_COLUMNS, "n"])
    ratios = curves.assign(ratio=curves["fraction"] / curves["chance"]).query("n >= 20")
    return {
        "same_word_early": pd.Series(early.groupby(ID_COLUMNS).min()),
        "same_word_late": pd.Series((late - early).sort_index().groupby(ID_COLUMNS).last()),
        "same_word_chance": _over(ratios, "ratio", "min"),
    }


def _class_cases(store: Store, classes: list[IdSeries]) -> dict[str, pd.Series]:
    gaps = class_comparison(store, classes, "NOUN", "ADP", k=128).dropna(subset="difference")
    gaps = gaps.assign(above=gaps["difference"] > 0, below=gaps["difference"] < 0)
    case = [name for name in ID_COLUMNS if name != "word_class"]
    # The paper's matched conditions are local. At the transition, the order is an artefact.
    matched = gaps.query("design == 'matched' and layer > 0 and first_regime == 'local'")
    return {
        "naive_classes": _over(
            gaps.query("design == 'naive' and layer > 0"), "above", "mean", case
        ),
        "matched_classes": _over(matched, "below", "mean", case),
    }

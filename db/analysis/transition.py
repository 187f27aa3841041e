"""The two regimes and the transition between them, for series of the design `levels`.

docs/analyses.md defines the statistics. One that needs a missing level is missing, with its note.
"""

import pandas as pd

from ..store import Store
from .dimension import query_curves
from .series import ID_KEY, IdSlice

_LEVELS = "(FROM curves WHERE design = 'levels' AND k IS NOT NULL)"
_COMPLETE = "count(dimension) = count(*)"


def observed_transitions(
    store: Store, series: IdSlice, *, estimator: str = "gride", k: int | None = None
) -> pd.DataFrame:
    """For each k and layer, the level with the lowest dimension against the predicted level.

    Columns: n_transition (N / k), predicted_n, observed_n, offset (in levels; positive means more
    words than predicted), enclosed (whether there are local and global levels too) and note.
    """
    sql = f"""
        WITH found AS (
            SELECT {ID_KEY}, estimator, k, layer, depth, total / k AS n_transition,
                   arg_min((condition, n), (abs(ln(n * k / total)), n))
                       FILTER (regime = 'transition') AS predicted,
                   if({_COMPLETE}, arg_min((condition, n), (dimension, n)), NULL) AS observed,
                   bool_or(regime = 'local') AND bool_or(regime = 'global') AS enclosed,
                   min(note) AS missing
            FROM {_LEVELS} GROUP BY {ID_KEY}, estimator, k, layer, depth
        )
        SELECT * EXCLUDE (predicted, observed, missing), predicted[2] AS predicted_n,
               observed[2] AS observed_n, (observed[1] - predicted[1])::DOUBLE AS "offset",
               coalesce(missing,
                        if(predicted IS NULL, 'no level is in the transition regime', NULL)
               ) AS note
        FROM found ORDER BY {ID_KEY}, k, layer
    """
    return query_curves(store, series, sql, estimator=estimator, k=k)


def collapse_quality(store: Store, series: IdSlice, *, estimator: str = "gride") -> pd.DataFrame:
    """For each layer, how much of the variance of ln(dimension) over all k and n one axis explains.

    `quality` is the adjusted R² of a mean for each doubling of k / m, and is 1 where the curves
    of all k coincide. `uncollapsed` is the same with a mean for each n.
    """
    sql = f"""
        WITH cells AS (
            SELECT *, ln(dimension) AS y, round(log2(k / m))::INTEGER AS step FROM {_LEVELS}
        ), residuals AS (
            SELECT *,
                   y - avg(y) OVER (PARTITION BY {ID_KEY}, layer, step) AS from_step,
                   y - avg(y) OVER (PARTITION BY {ID_KEY}, layer, n) AS from_level
            FROM cells
        ), layers AS (
            SELECT {ID_KEY}, estimator, layer, depth, nullif(var_samp(y), 0) AS variance,
                   sum(from_step ** 2) / nullif(count(*) - count(DISTINCT step), 0) AS by_step,
                   sum(from_level ** 2) / nullif(count(*) - count(DISTINCT n), 0) AS by_level,
                   coalesce(min(note), CASE
                       WHEN count(DISTINCT k) < 2 THEN 'a collapse needs two values of k'
                       WHEN by_step IS NULL THEN 'no two curves share a value of k / m'
                       WHEN variance IS NULL THEN 'the dimensions are all equal'
                   END) AS reason
            FROM residuals GROUP BY {ID_KEY}, estimator, layer, depth
        )
        SELECT {ID_KEY}, estimator, layer, depth,
               if(reason IS NULL, 1 - by_step / variance, NULL) AS quality,
               if(reason IS NULL, 1 - by_level / variance, NULL) AS uncollapsed, reason AS note
        FROM layers ORDER BY {ID_KEY}, layer
    """
    return query_curves(store, series, sql, estimator=estimator, k=None)


def curve_order(
    store: Store, series: IdSlice, *, estimator: str = "gride", k: int | None = None
) -> pd.DataFrame:
    """For each k, layer and regime (local or global): Spearman's correlation of n with the
    dimension, n_levels, the levels' median_dimension and a note."""
    sql = f"""
        WITH ranked AS (
            SELECT *, rank() OVER (curve ORDER BY n) AS n_rank,
                   (rank() OVER (curve ORDER BY dimension)
                    + count(*) OVER (curve ORDER BY dimension)) / 2 AS dimension_rank
            FROM {_LEVELS} WHERE regime IN ('local', 'global')
            WINDOW curve AS (PARTITION BY {ID_KEY}, k, layer, regime)
        )
        SELECT {ID_KEY}, estimator, k, layer, depth, regime, count(*) AS n_levels,
               if({_COMPLETE} AND min(dimension) < max(dimension),
                  corr(n_rank, dimension_rank), NULL) AS correlation,
               if({_COMPLETE}, median(dimension), NULL) AS median_dimension,
               coalesce(min(note), if(correlation IS NULL, 'an order needs two levels that differ',
                                      NULL)) AS note
        FROM ranked GROUP BY {ID_KEY}, estimator, k, layer, depth, regime
        ORDER BY {ID_KEY}, k, layer, regime DESC
    """
    return query_curves(store, series, sql, estimator=estimator, k=k)


def saturation(
    store: Store, series: IdSlice, *, estimator: str = "gride", k: int | None = None
) -> pd.DataFrame:
    """For each global level, k and layer: n, rho_min, dimension, share_of_last (of the dimension
    at the largest n), and the relative `change` from the level before, at previous_rho_min."""
    sql = f"""
        SELECT {ID_KEY}, estimator, k, layer, depth, n, m, rho_min, dimension,
               dimension / first_value(dimension) OVER (curve ORDER BY n DESC) AS share_of_last,
               dimension / lag(dimension) OVER (curve ORDER BY n) - 1 AS change,
               lag(rho_min) OVER (curve ORDER BY n) AS previous_rho_min,
               coalesce(note, lag(note) OVER (curve ORDER BY n),
                        first_value(note) OVER (curve ORDER BY n DESC)) AS note
        FROM {_LEVELS} WHERE regime = 'global'
        WINDOW curve AS (PARTITION BY {ID_KEY}, k, layer)
        ORDER BY {ID_KEY}, k, layer, n
    """
    return query_curves(store, series, sql, estimator=estimator, k=k)


def curve_peaks(
    store: Store, series: IdSlice, *, estimator: str = "gride", k: int | None = None
) -> pd.DataFrame:
    """For each curve over layers 1 to L: its highest peak at depths 1/4 to 3/4, and deeper.

    Columns: k, n, m, regime, mid_layer, mid_rise, late_layer, late_rise and note. A rise is a
    peak's relative height above its base. Without a peak, the rise is 0 and the layer is missing.
    """
    sql = f"""
        WITH shaped AS (
            SELECT *, dimension > lag(dimension) OVER onward
                      AND dimension > lead(dimension, 1, 0) OVER onward AS is_peak,
                   dimension / greatest(min(dimension) OVER onward, min(dimension) OVER backward)
                       - 1 AS above_both_sides,
                   dimension / min(dimension) FILTER (layer >= n_layers // 2) OVER onward
                       - 1 AS above_second_half
            FROM {_LEVELS} WHERE layer > 0
            WINDOW onward AS (PARTITION BY {ID_KEY}, k, condition ORDER BY layer),
                   backward AS (PARTITION BY {ID_KEY}, k, condition ORDER BY layer DESC)
        ), found AS (
            SELECT {ID_KEY}, estimator, k, n, m, regime,
                   arg_max((layer, above_both_sides), (dimension, layer))
                       FILTER (is_peak AND depth BETWEEN 0.25 AND 0.75) AS mid,
                   arg_max((layer, above_second_half), (dimension, layer))
                       FILTER (is_peak AND depth > 0.75) AS late,
                   coalesce(min(note), if(count(*) < 4, 'peaks need four layers', NULL)) AS reason
            FROM shaped GROUP BY {ID_KEY}, estimator, k, n, m, regime
        )
        SELECT * EXCLUDE (mid, late, reason),
               if(reason IS NULL, mid[1], NULL) AS mid_layer,
               if(reason IS NULL, coalesce(mid[2], 0), NULL) AS mid_rise,
               if(reason IS NULL, late[1], NULL) AS late_layer,
               if(reason IS NULL, coalesce(late[2], 0), NULL) AS late_rise, reason AS note
        FROM found ORDER BY {ID_KEY}, k, n
    """
    return query_curves(store, series, sql, estimator=estimator, k=k)

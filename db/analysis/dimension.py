"""Intrinsic dimension and the same-word fraction across layers, as means over partitions.

Each function takes one series or several, and its rows begin with the series' fields.
"""

from typing import Any

import pandas as pd

from ..store import Store
from .series import ID_COLUMNS, ID_KEY, IdSlice, query_series

# A naive condition's n differs between partitions, so its n is their mean.
_CURVES = f"""
    SELECT {ID_KEY}, estimator, k, condition, round(avg(n))::INTEGER AS n,
           if(count(m) = count(*) AND min(m) = max(m), min(m), NULL) AS m,
           layer, max(n_layers) AS n_layers, layer / nullif(max(n_layers), 0) AS depth,
           if(count(dimension) = count(*), avg(dimension), NULL) AS dimension,
           if(count(dimension) = count(*), stddev_samp(dimension), NULL) AS spread,
           if(count(error) = count(*), avg(error), NULL) AS error,
           if(min(regime) <> max(regime), 'mixed', min(regime)) AS regime,
           avg(rho_min) AS rho_min, avg(local_share) AS local_share,
           avg(transition_share) AS transition_share, avg(global_share) AS global_share,
           count(*) AS n_partitions, min(note) FILTER (dimension IS NULL) AS note
    FROM chosen
    WHERE ($estimator IS NULL OR estimator = $estimator) AND ($k IS NULL OR k = $k)
    GROUP BY {ID_KEY}, estimator, k, condition, layer
"""


def query_curves(
    store: Store, series: IdSlice, sql: str, *, estimator: str | None, k: int | None, **more: Any
) -> pd.DataFrame:
    """Run `sql`, in which `curves` is the table that `id_curves` gives."""
    whole = f"WITH curves AS ({_CURVES}) FROM ({sql})"
    scale = None if k is None else int(k)
    return query_series(
        store, "id_results", series, ID_COLUMNS, whole, estimator=estimator, k=scale, **more
    )


def id_curves(
    store: Store, series: IdSlice, *, estimator: str | None = None, k: int | None = None
) -> pd.DataFrame:
    """A row for each estimator, k, condition and layer. None selects every estimator or k.

    Columns: estimator, k, condition, n, m, layer, n_layers, depth (layer / L), dimension, spread
    (the standard deviation over partitions and vocabulary seeds), error, regime, rho_min, the
    three regimes' shares, n_partitions, note and k_over_m. The dimension is missing if it is
    missing in any partition, and the note says why.
    """
    sql = f"""
        SELECT *, k / m AS k_over_m FROM curves ORDER BY {ID_KEY}, estimator, k, condition, layer
    """
    return query_curves(store, series, sql, estimator=estimator, k=k)


def regime_map(store: Store, series: IdSlice) -> pd.DataFrame:
    """The grid that exists: estimator, k, condition, n, m, regime, rho_min and n_transition."""
    sql = f"""
        SELECT DISTINCT {ID_KEY}, estimator, k, condition, n, m, regime, rho_min,
               total / k AS n_transition
        FROM curves ORDER BY ALL
    """
    return query_curves(store, series, sql, estimator=None, k=None)


def condition_table(store: Store, series: IdSlice) -> pd.DataFrame:
    """A row for each condition: n, m, n_samples, n_partitions, n_vocabularies, the means of
    median_frequency, overlap, n_last_tokens and n_truncated, and some of its words.

    With one vocabulary, a curve's spread leaves the choice of words out.
    """
    sql = f"""
        SELECT {ID_KEY}, condition, round(avg(n))::INTEGER AS n, min(m) AS m,
               round(avg(n_samples))::INTEGER AS n_samples, count(*) AS n_partitions,
               greatest(count(DISTINCT vocabulary_seed), 1) AS n_vocabularies,
               avg(median_frequency) AS median_frequency, avg(overlap) AS overlap,
               avg(n_last_tokens) AS n_last_tokens, avg(n_truncated) AS n_truncated,
               first(array_to_string(words[:8], ', ') ORDER BY vocabulary_seed, partition_id)
                   AS first_words
        FROM chosen GROUP BY {ID_KEY}, condition ORDER BY {ID_KEY}, condition
    """
    return query_series(store, "conditions", series, ID_COLUMNS, sql)


def same_word_curves(store: Store, series: IdSlice) -> pd.DataFrame:
    """A row for each condition and layer: n, m, n_layers, depth, fraction, spread and chance.

    Conditions with m = 1 have no fraction and no rows. Unequal counts have no chance level.
    """
    sql = f"""
        SELECT {ID_KEY}, condition, round(avg(n))::INTEGER AS n, min(m) AS m, layer,
               max(n_layers) AS n_layers, layer / nullif(max(n_layers), 0) AS depth,
               avg(fraction) AS fraction, stddev_samp(fraction) AS spread,
               if(count(chance) = count(*), avg(chance), NULL) AS chance, count(*) AS n_partitions
        FROM chosen GROUP BY {ID_KEY}, condition, layer ORDER BY {ID_KEY}, condition, layer
    """
    return query_series(store, "same_word_fractions", series, ID_COLUMNS, sql)


def class_comparison(
    store: Store, series: IdSlice, first: str, second: str, *, estimator: str = "gride", k: int
) -> pd.DataFrame:
    """Two word classes side by side, for each design and layer that has both.

    Columns: first_ and second_ dimension, n and regime; difference (first minus second);
    same_regime, which is false when the two numbers do not measure the same thing; and note.
    """
    shared = ID_KEY.replace("word_class, ", "")
    sql = f"""
        SELECT {shared}, estimator, k, condition, layer, a.depth,
               a.dimension AS first_dimension, b.dimension AS second_dimension,
               a.dimension - b.dimension AS difference, a.n AS first_n, b.n AS second_n,
               a.regime AS first_regime, b.regime AS second_regime,
               coalesce(a.regime = b.regime AND a.regime <> 'mixed', false) AS same_regime,
               coalesce(a.note, b.note) AS note
        FROM curves AS a JOIN curves AS b USING ({shared}, estimator, k, condition, layer)
        WHERE a.word_class = $first AND b.word_class = $second
        ORDER BY {shared}, condition, layer
    """
    return query_curves(store, series, sql, estimator=estimator, k=k, first=first, second=second)

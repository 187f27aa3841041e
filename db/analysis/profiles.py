"""Hyperbolicity across layers and prompts.

Each function takes one series or several, and its rows begin with the series' fields. A layer is
a number, or "embedding" (0), "middle" (floor(L / 2)) or "final" (L).
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from ...geometry.arguments import whole_number
from ..store import Store
from .series import HYPERBOLICITY_COLUMNS, PART_COLUMNS, HyperbolicitySlice, listed, query_series
from .series import HYPERBOLICITY_KEY as KEY

Layer = int | str
LANDMARKS = {"embedding": "0", "middle": "n_layers // 2", "final": "n_layers"}
LOWER_GAP_PLATEAU = 0.9

_QUARTILES = """
    count(delta_rel) AS n_prompts, quantile_cont(delta_rel, 0.25) AS q1,
    median(delta_rel) AS median, quantile_cont(delta_rel, 0.75) AS q3
"""
_LOWER_GAP_SHARE = f"avg((lower_gap > {LOWER_GAP_PLATEAU})::INTEGER)"
_PROFILE = f"""
    SELECT {KEY}, layer, n_layers, layer / nullif(n_layers, 0) AS depth, {_QUARTILES},
           quantile_cont(null_delta_rel, 0.25) AS null_q1, median(null_delta_rel) AS null_median,
           quantile_cont(null_delta_rel, 0.75) AS null_q3,
           avg((delta_rel < null_delta_rel)::INTEGER) AS below_null,
           median(lower_gap) AS lower_gap_median, {_LOWER_GAP_SHARE} AS lower_gap_share,
           count(*) - count(delta_rel) AS n_missing, min(note) AS note
    FROM measured GROUP BY {KEY}, layer, n_layers ORDER BY {KEY}, layer
"""
_MEDIANS = f"""
    SELECT {KEY}, layer, {_QUARTILES}, quantile_cont(delta_rel, 0.05) AS p05,
           quantile_cont(delta_rel, 0.95) AS p95, median(null_delta_rel) AS null_median
    FROM measured GROUP BY {KEY}, layer ORDER BY {KEY}
"""
_AT_LANDMARKS = f"""
    SELECT {KEY}, example,
           {", ".join(f"min(delta_rel) FILTER (layer = {n}) AS {c}" for c, n in LANDMARKS.items())}
    FROM chosen WHERE layer IN ({", ".join(LANDMARKS.values())})
    GROUP BY {KEY}, example HAVING embedding + middle + final IS NOT NULL
"""


def _query(store: Store, series: HyperbolicitySlice, sql: str, **more: Any) -> pd.DataFrame:
    return query_series(store, "hyperbolicity", series, HYPERBOLICITY_COLUMNS, sql, **more)


def _query_layer(
    store: Store,
    series: HyperbolicitySlice,
    layer: Layer,
    sql: str,
    valid: str = "AND delta_rel IS NOT NULL",
    **more: Any,
) -> pd.DataFrame:
    """Run `sql`, in which `measured` is the prompts that are `valid` at one layer."""
    if not isinstance(layer, str):
        number, more = "$layer", more | {"layer": whole_number("layer", layer, least=0)}
    elif (number := LANDMARKS.get(layer)) is None:
        raise ValueError(f"Unknown layer {layer!r}. Give a number, {', '.join(LANDMARKS)}.")
    measured = f"FROM chosen WHERE layer = {number} {valid}"
    return _query(store, series, f"WITH measured AS ({measured}) FROM ({sql})", **more)


def depth_profiles(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """A row for each layer, over the prompts that can be measured there.

    Columns: layer, n_layers, depth, n_prompts; q1, median and q3 of delta_rel; null_q1,
    null_median, null_q3 and below_null (the share of prompts below their own null);
    lower_gap_median and lower_gap_share (above 0.9); n_missing and a note on why.
    """
    return _query(store, series, f"WITH measured AS NOT MATERIALIZED (FROM chosen) {_PROFILE}")


def token_set_profiles(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """`depth_profiles` for all tokens and without sinks, on the prompts that are valid in both."""
    both = [replace(one, tokens=tokens) for one in listed(series) for tokens in ("all", "no_sinks")]
    sql = f"""
        WITH unpaired AS (
            SELECT part_id, span, distance, example, layer, min(note) AS reason
            FROM chosen GROUP BY ALL HAVING count(delta_rel) < 2
        ), paired AS (
            SELECT *, unpaired.layer IS NULL AS valid
            FROM chosen LEFT JOIN unpaired USING (part_id, span, distance, example, layer)
        ), measured AS (
            SELECT * REPLACE (
                if(valid, delta_rel, NULL) AS delta_rel, if(valid, lower_gap, NULL) AS lower_gap,
                if(valid, null_delta_rel, NULL) AS null_delta_rel,
                if(valid, NULL, coalesce(reason, 'only one token set was measured')) AS note
            ) FROM paired
        ) {_PROFILE}
    """
    return _query(store, both, sql)


def prompt_values(store: Store, series: HyperbolicitySlice, layer: Layer = "final") -> pd.DataFrame:
    """A row for each measurable prompt: example, layer, n_tokens, delta_rel, null_delta_rel,
    lower_gap, and the model's family, specialisation, parameters and dtype."""
    sql = f"""
        SELECT {KEY}, example, layer, n_tokens, delta_rel, null_delta_rel, lower_gap,
               family, specialisation, parameters, dtype
        FROM measured JOIN (SELECT part_id, parameters FROM parts) USING (part_id)
        LEFT JOIN model_labels USING (model) ORDER BY {KEY}, example
    """
    return _query_layer(store, series, layer, sql)


def layer_medians(store: Store, series: HyperbolicitySlice, layer: Layer = "final") -> pd.DataFrame:
    """A row for each series: layer, n_prompts, p05, q1, median, q3, p95 and null_median."""
    return _query_layer(store, series, layer, _MEDIANS)


def token_set_medians(
    store: Store, series: HyperbolicitySlice, layer: Layer = "final"
) -> pd.DataFrame:
    """`layer_medians` on the prompts that are valid in every token set among the series."""
    valid = """
        QUALIFY bool_and(delta_rel IS NOT NULL) OVER (PARTITION BY part_id, span, distance, example)
    """
    return _query_layer(store, series, layer, _MEDIANS, valid)


def landmark_values(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """A row for each prompt that has a delta_rel in each of embedding, middle and final."""
    return _query(store, series, f"{_AT_LANDMARKS} ORDER BY {KEY}, example")


def depth_shifts(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """A row for each series: the embedding, middle and final medians, and shift (final minus
    middle), on the n_prompts that can be measured at all three layers."""
    sql = f"""
        SELECT {KEY}, count(*) AS n_prompts, median(embedding) AS embedding,
               median(middle) AS middle, median(final) AS final,
               median(prompt.final) - median(prompt.middle) AS shift
        FROM ({_AT_LANDMARKS}) AS prompt GROUP BY {KEY} ORDER BY {KEY}
    """
    return _query(store, series, sql)


def histograms(
    store: Store, series: HyperbolicitySlice, layer: Layer = "final", *, bins: int = 30
) -> pd.DataFrame:
    """delta_rel in equal bins that all the series share: low, high, n_prompts and share."""
    sql = f"""
        WITH edges AS (
            SELECT min(delta_rel) AS start,
                   greatest(max(delta_rel) - min(delta_rel), 1e-9) / $bins AS width
            FROM measured
        ), counted AS (
            SELECT {KEY}, least(floor((delta_rel - start) / width), $bins - 1) AS bin,
                   count(*) AS found
            FROM measured, edges GROUP BY ALL
        )
        SELECT {KEY}, start + bin * width AS low, start + (bin + 1) * width AS high,
               coalesce(found, 0) AS n_prompts,
               coalesce(found, 0) / sum(found) OVER (PARTITION BY {KEY}) AS share
        FROM (SELECT DISTINCT {KEY} FROM counted) CROSS JOIN range($bins) AS numbers(bin)
        CROSS JOIN edges LEFT JOIN counted USING ({KEY}, bin) ORDER BY {KEY}, low
    """
    return _query_layer(store, series, layer, sql, bins=whole_number("bins", bins, least=1))


def length_quartiles(
    store: Store, series: HyperbolicitySlice, layer: Layer = "final"
) -> pd.DataFrame:
    """The length control. For each quartile (1 to 4) of a series' token counts: shortest,
    longest, n_prompts, q1, median and q3. Equal lengths stay together, so one can be absent."""
    sql = f"""
        WITH cut AS (
            SELECT {KEY}, quantile_cont(n_tokens, [0.25, 0.5, 0.75]) AS cuts
            FROM measured GROUP BY ALL
        )
        SELECT {KEY},
               1 + (n_tokens > cuts[1])::INTEGER + (n_tokens > cuts[2])::INTEGER
                 + (n_tokens > cuts[3])::INTEGER AS quartile,
               min(n_tokens) AS shortest, max(n_tokens) AS longest, {_QUARTILES}
        FROM measured JOIN cut USING ({KEY}) GROUP BY {KEY}, quartile ORDER BY {KEY}, quartile
    """
    return _query_layer(store, series, layer, sql)


def lower_gap_by_length(
    store: Store, series: HyperbolicitySlice, layer: Layer = "middle"
) -> pd.DataFrame:
    """For each doubling of the token count, from `shortest` to `longest`: n_prompts, and the
    share whose lower_gap is above 0.9."""
    sql = f"""
        SELECT {KEY}, 1 << floor(log2(n_tokens))::INTEGER AS shortest, 2 * shortest - 1 AS longest,
               count(lower_gap) AS n_prompts, {_LOWER_GAP_SHARE} AS share
        FROM measured GROUP BY {KEY}, shortest ORDER BY {KEY}, shortest
    """
    return _query_layer(store, series, layer, sql)


def prompt_counts(store: Store, series: HyperbolicitySlice) -> pd.DataFrame:
    """For each study, model, domain and design: n_prompts, n_empty, n_short, n_over_long,
    n_with_sinks, and the medians of prompt_tokens and generated_tokens."""
    sql = f"""
        SELECT {", ".join(PART_COLUMNS)}, count(*) AS n_prompts,
               count(*) FILTER (starts_with(note, 'empty')) AS n_empty,
               count(*) FILTER (starts_with(note, 'short')) AS n_short,
               count(*) FILTER (starts_with(note, 'over-long')) AS n_over_long,
               count(*) FILTER (n_sinks > 0) AS n_with_sinks,
               median(prompt_tokens) AS prompt_tokens, median(generated_tokens) AS generated_tokens
        FROM chosen GROUP BY ALL ORDER BY ALL
    """
    return query_series(store, "prompts", series, PART_COLUMNS, sql)

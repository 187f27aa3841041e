"""What each column is called on an axis, in a tooltip or in a table, and how it is written."""

from collections.abc import Iterable
from typing import Any

# Python's format() and d3-format read these patterns alike. None marks text.
FIELDS: dict[str, tuple[str, str | None]] = {
    "model": ("Model", None),
    "domain": ("Domain", None),
    "word_class": ("Word class", None),
    "family": ("Family", None),
    "specialisation": ("Specialisation", None),
    "parameters": ("Parameters", ",.0f"),
    "layer": ("Layer", ",.0f"),
    "depth": ("Relative depth", ".2f"),
    "total": ("Samples, N", ",.0f"),
    "n": ("Words, n", ",.0f"),
    "m": ("Samples a word, m", ",.0f"),
    "k": ("Scale, k", ",.0f"),
    "k_over_m": ("k/m", ".3g"),
    "rho_min": ("ρ_min", ".3f"),
    "regime": ("Regime", None),
    "estimator": ("Estimator", None),
    "dimension": ("Intrinsic dimension", ".2f"),
    "spread": ("SD over partitions", ".3f"),
    "error": ("Standard error", ".3f"),
    "n_transition": ("N/k", ",.1f"),
    "predicted_n": ("Predicted n", ",.0f"),
    "observed_n": ("n with the lowest ID", ",.0f"),
    "offset": ("Levels from the prediction", "+.0f"),
    "layers": ("Layers", ",.0f"),
    "fraction": ("Same-word fraction", ".3f"),
    "chance": ("Chance", ".3g"),
    "tokens": ("Tokens", None),
    "span": ("Span", None),
    "distance": ("Distance", None),
    "delta_rel": ("δ_rel", ".3f"),
    "null_delta_rel": ("Null δ_rel", ".3f"),
    "median": ("Median δ_rel", ".3f"),
    "q1": ("Lower quartile", ".3f"),
    "q3": ("Upper quartile", ".3f"),
    "null_median": ("Median of the null", ".3f"),
    "below_null": ("Prompts below their null", ".0%"),
    "lower_gap_median": ("Median lower_gap", ".3f"),
    "lower_gap_share": ("Prompts with lower_gap > 0.9", ".0%"),
    "n_prompts": ("Prompts", ",.0f"),
    "share": ("Share", ".1%"),
    "low": ("95% interval from", ".3f"),
    "high": ("to", ".3f"),
    "quartile": ("Length quartile", ".0f"),
    "shortest": ("Fewest tokens", ",.0f"),
    "longest": ("Most tokens", ",.0f"),
    "first": ("First", None),
    "second": ("Second", None),
    "first_median": ("First's median", ".3f"),
    "second_median": ("Second's median", ".3f"),
    "shift": ("Shift", "+.3f"),
    "cliffs_delta": ("Cliff's Δ", "+.2f"),
    "n_first": ("Prompts", ",.0f"),
    "n_lower": ("Lower in the second", ",.0f"),
    "p_value": ("p", ".2g"),
    "value": ("Value", ".4g"),
    "words": ("Words, n", ",.0f"),
    "words_before": ("n before", ",.0f"),
    "total_before": ("N before", ",.0f"),
    "local": ("Local", ".1%"),
    "transition": ("Transition", ".1%"),
    "global": ("Global", ".1%"),
    "n_samples": ("Samples", ",.0f"),
    "n_partitions": ("Partitions", ",.0f"),
    "partitions": ("Partitions", ",.0f"),
    "median_frequency": ("Median frequency", ",.0f"),
    "overlap": ("Overlap of partitions", ".0%"),
    "n_last_tokens": ("Last tokens", ",.0f"),
    "n_truncated": ("Truncated", ",.0f"),
    "n_points": ("Distinct points", ",.0f"),
    "n_with_sinks": ("With sinks", ",.0f"),
    "n_empty": ("Empty", ",.0f"),
    "n_short": ("Short", ",.0f"),
    "n_over_long": ("Over-long", ",.0f"),
    "prompt_tokens": ("Median tokens", ",.0f"),
    "generated_tokens": ("Median generated", ",.0f"),
    "n_groups": ("Groups", ",.0f"),
    "scale": ("Parameters, from", ",.0f"),
    "lowest": ("Lowest median", ".3f"),
    "highest": ("Highest median", ".3f"),
    "place": ("Layer", None),
    "note": ("Missing because", None),
}


def field(name: str) -> tuple[str, str | None]:
    """A column's title and number format."""
    return FIELDS.get(name) or (name.replace("_", " ").capitalize(), None)


def filled(data: Any, names: Iterable[str]) -> list[str]:
    """Those of the columns that exist and have a value."""
    return [name for name in dict.fromkeys(names) if name in data and data[name].count()]


def tooltips(names: Iterable[str]) -> list[Any]:
    return [
        {"field": name, "title": title}
        | ({"type": "quantitative", "format": pattern} if pattern else {"type": "nominal"})
        for name in names
        for title, pattern in [field(name)]
    ]

"""The data of every figure and table of both papers, as DataFrames. See docs/analyses.md."""

from .claims import CLAIMS, Claim
from .comparisons import compare_series, depth_summaries, kruskal_wallis
from .dimension import class_comparison, condition_table, id_curves, regime_map, same_word_curves
from .models import POOLED, model_medians, scale_shifts, specialisation_shifts
from .profiles import (
    depth_profiles,
    depth_shifts,
    histograms,
    layer_medians,
    length_quartiles,
    lower_gap_by_length,
    prompt_counts,
    prompt_values,
    token_set_medians,
    token_set_profiles,
)
from .series import (
    HyperbolicitySeries,
    IdSeries,
    hyperbolicity_series,
    id_series,
    provenance,
    reported_numbers,
)
from .transition import collapse_quality, curve_order, curve_peaks, observed_transitions, saturation
from .verdicts import FAILS, HOLDS, UNTESTED, claim_cases, claim_verdicts

__all__ = [
    "CLAIMS",
    "FAILS",
    "HOLDS",
    "POOLED",
    "UNTESTED",
    "Claim",
    "HyperbolicitySeries",
    "IdSeries",
    "claim_cases",
    "claim_verdicts",
    "class_comparison",
    "collapse_quality",
    "compare_series",
    "condition_table",
    "curve_order",
    "curve_peaks",
    "depth_profiles",
    "depth_shifts",
    "depth_summaries",
    "histograms",
    "hyperbolicity_series",
    "id_curves",
    "id_series",
    "kruskal_wallis",
    "layer_medians",
    "length_quartiles",
    "lower_gap_by_length",
    "model_medians",
    "observed_transitions",
    "prompt_counts",
    "prompt_values",
    "provenance",
    "regime_map",
    "reported_numbers",
    "same_word_curves",
    "saturation",
    "scale_shifts",
    "specialisation_shifts",
    "token_set_medians",
    "token_set_profiles",
]

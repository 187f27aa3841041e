"""The regime of N samples shared evenly among n words."""

from dataclasses import dataclass
from typing import Any

from ...geometry.ranges import Ranges, clear_scales, clear_vocabularies
from ...geometry.regimes import regime
from .wording import MEANINGS, counted, ranges_text
lazy from ...db.nearest import nearest_condition
lazy from ...db.store import Store

MAX_TOTAL = 10**15


@dataclass(frozen=True, kw_only=True)
class DesignCheck:
    regime: str
    total: int
    words: int
    k: int
    m: int
    k_over_m: float
    rho_min: float
    n_transition: float
    clear_k: Ranges
    """With this N and n."""
    clear_n: Ranges
    """With this N and k."""
    nearest: dict[str, Any] | None
    """The most similar condition in the store, as `nearest_condition` gives it."""
    summary: str
    advice: list[str]


def check_design(total: int, words: int, k: int, store: Store | None = None) -> DesignCheck:
    if total > MAX_TOTAL:
        raise ValueError(f"N is over the limit of {MAX_TOTAL:,}.")
    found = regime(total, words, k)
    clear_k, clear_n = clear_scales(found.m, total), clear_vocabularies(total, k)
    advice = [
        f"With this {fixed}, keep clear of the transition at {text}."
        for fixed, text in (("n", ranges_text("k", clear_k)), ("k", ranges_text("n", clear_n)))
        if text
    ]
    nearest = None
    if store is not None:
        nearest = nearest_condition(store, total=total, m=found.m, k=k, regime=found.name)
    if nearest:
        advice.append(
            "Nearest measured condition: N = {total:,}, n = {n:,}, m = {m:,}, k = {k:,} "
            "({regime}). There GRIDE is {dimension:.1f} at layer {layer} of {model} "
            "({word_class}, {domain}, study {study}).".format(**nearest)
        )
    return DesignCheck(
        regime=found.name,
        total=total,
        words=words,
        k=k,
        m=found.m,
        k_over_m=k / found.m,
        rho_min=found.rho_min,
        n_transition=found.n_transition,
        clear_k=clear_k,
        clear_n=clear_n,
        nearest=nearest,
        summary=(
            f"With {counted(words, 'word')} and m = {counted(found.m, 'sample')} a word, "
            f"k = {k:,} is in the {found.name} regime: {MEANINGS[found.name]}."
        ),
        advice=advice,
    )

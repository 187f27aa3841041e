"""What a store says about each of the papers' claims."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ..store import Store
from .claims import CLAIMS, RELATIONS
from .dimension_cases import dimension_cases
from .hyperbolicity_cases import hyperbolicity_cases

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "cannot be tested with this store"

_CASE_FIELDS = ["study", "model", "domain", "design", "word_class", "total", "first", "second"]


def claim_cases(store: Store) -> pd.DataFrame:
    """A row for each claim and each case that can test it: key, case (in words), value, met, and
    whichever of study, model, domain, design, word_class, total, first and second name the case."""
    statistics = dimension_cases(store) | hyperbolicity_cases(store)
    rows = []
    for claim in CLAIMS:
        values = statistics.get(claim.key, pd.Series()).dropna()
        for index, value in zip(values.index, values, strict=True):
            case = dict(zip(values.index.names, index, strict=True))
            met = RELATIONS[claim.relation](value, claim.threshold)
            rows.append({"key": claim.key, "case": _name(case), "value": value, "met": met, **case})
    table = pd.DataFrame(rows, columns=["key", "case", "value", "met", *_CASE_FIELDS])
    return table.astype({"value": float, "met": bool, "total": "Int64"})


def claim_verdicts(store: Store, cases: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row for each claim: its fields, verdict, n_cases, n_met, the lowest and highest value of
    its statistic, and computed_on, in words. `cases`, from `claim_cases`, saves computing them."""
    cases = claim_cases(store) if cases is None else cases
    rows = []
    for claim in CLAIMS:
        own = cases.loc[cases["key"] == claim.key]
        n_met = int(own["met"].sum())
        verdict, basis = UNTESTED, f"needs {claim.needs}"
        if len(own):
            verdict = HOLDS if n_met / len(own) >= claim.share else FAILS
            basis = f"met in {n_met} of {len(own)} cases, from {', '.join(own['study'].unique())}"
        counts = {"verdict": verdict, "n_cases": len(own), "n_met": n_met}
        extremes = {"lowest": own["value"].min(), "highest": own["value"].max()}
        rows.append({**asdict(claim), **counts, **extremes, "computed_on": basis})
    return pd.DataFrame(rows)


def _name(case: dict[Any, Any]) -> str:
    patterns = {"total": "N = {:,}", "scale": "from {:,.0f} parameters", "second": "against {}"}
    return ", ".join(patterns.get(f, "{}").format(v) for f, v in case.items() if f != "design")

"""Small facts about a whole store, for the dashboard's controls and captions."""

from typing import Any

from .store import Store


def totals(store: Store) -> dict[str, Any]:
    """How many models, domains, estimates of ID and values of δ_rel a store holds."""
    counts = store.query("""
        SELECT count(DISTINCT model) AS models, count(DISTINCT domain) AS domains,
               (SELECT count(dimension) FROM id_results) AS dimensions,
               (SELECT count(delta_rel) FROM hyperbolicity) AS deltas
        FROM parts
    """)
    return {name: int(counts[name].iloc[0]) for name in counts}


def last_layers(store: Store) -> dict[tuple[str, str], int]:
    """L for each study and model."""
    rows = store.query("SELECT study, model, max(n_layers) FROM parts GROUP BY ALL")
    return {(study, model): last for study, model, last in rows.to_numpy()}


def lower_dtypes(store: Store) -> dict[tuple[str, str], str]:
    """The dtype of each study and model that was computed in less than float32."""
    rows = store.query("""
        SELECT DISTINCT study, model, dtype FROM parts WHERE dtype NOT IN ('float32', 'float64')
    """)
    return {(study, model): dtype for study, model, dtype in rows.to_numpy()}


def vocabularies(store: Store) -> dict[str, int]:
    """How many draws of words each study's conditions are averaged over."""
    rows = store.query("SELECT study, count(DISTINCT vocabulary_seed) FROM parts GROUP BY ALL")
    return dict(rows.to_numpy())

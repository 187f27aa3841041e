"""What a store holds."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .parts import Part
from .publish import ModelLabels
from .store import Store

if TYPE_CHECKING:
    import pandas as pd


def published(store: Store, parts: Iterable[Part]) -> set[Part]:
    """Those of `parts` whose results the store has, under the same names."""
    with store.cursor() as cursor:
        held = set(cursor.execute("SELECT key, study, model, domain FROM parts").fetchall())
    return {part for part in parts if (part.key, part.study, part.model, part.domain) in held}


def has_labels(store: Store, descriptions: Mapping[str, str], labels: ModelLabels) -> bool:
    """Whether publishing these descriptions and labels would change nothing."""
    with store.cursor() as cursor:
        studies = dict(cursor.execute("SELECT study, description FROM studies").fetchall())
        rows = cursor.execute("SELECT model, family, specialisation FROM model_labels").fetchall()
    models = {model: held for model, *held in rows}
    return descriptions.items() <= studies.items() and all(
        given in (None, held)
        for model, pair in labels.items()
        for given, held in zip(pair, models.get(model, (None, None)), strict=True)
    )


def contents(store: Store) -> "pd.DataFrame":
    """A row for each study, model and design."""
    return store.query("""
        SELECT study, model, design,
               string_agg(DISTINCT domain, ', ' ORDER BY domain) AS domains,
               string_agg(DISTINCT word_class, ', ' ORDER BY word_class) AS word_classes,
               max(total) AS total,
               count(DISTINCT partition_id) AS partitions,
               any_value(dtype) AS dtype,
               max(created_at)::DATE::VARCHAR AS computed
        FROM parts GROUP BY study, model, design ORDER BY study, model, design
    """)

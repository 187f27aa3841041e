"""What a store holds."""

from collections.abc import Mapping
from dataclasses import fields

lazy import pandas as pd

from .parts import Part
from .publish import ModelLabels
from .store import Store


def parts_of(store: Store, study: str) -> set[Part]:
    names = [field.name for field in fields(Part)]
    with store.cursor() as cursor:
        rows = cursor.execute(f"SELECT {', '.join(names)} FROM parts WHERE study = ?", [study])
        return {Part(**dict(zip(names, row, strict=True))) for row in rows.fetchall()}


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


def contents(store: Store) -> pd.DataFrame:
    """A row for each study, model, design and N."""
    return store.query("""
        SELECT study, model, design,
               string_agg(DISTINCT domain, ', ' ORDER BY domain) AS domains,
               string_agg(DISTINCT word_class, ', ' ORDER BY word_class) AS word_classes,
               total, count(DISTINCT partition_id) AS partitions,
               any_value(dtype) AS dtype,
               max(created_at)::DATE::VARCHAR AS computed
        FROM parts GROUP BY study, model, design, total ORDER BY study, model, design, total
    """)

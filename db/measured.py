"""Adding the measurements of a user's vectors to a store."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from filelock import FileLock

from ..geometry.condition import Measurement
from ..geometry.four_point import Hyperbolicity
from .files import digest
from .locations import writable_store
from .parts import Part, Provenance, write_part
from .publish import publish
from .rows import condition_row, four_point_rows, measurement_rows, prompt_row
from .store import Store
from .vectors import Vectors

DOMAIN = "own data"


@dataclass(frozen=True)
class MeasuredLayer:
    layer: int
    measurement: Measurement
    counts: np.ndarray | None
    """The distinct points of each word, which is what the estimators see."""
    hyperbolicity: Hyperbolicity


def check_name(given: Path | None, name: str, *, replace: bool) -> None:
    """Refuse a name whose publication would remove results that the user did not give up."""
    if not name.strip():
        raise ValueError("--name is empty. Give the results a name.")
    store, start_from = writable_store(given)
    if (current := store if store.exists() else start_from) is None:
        return
    taken = (
        Store(current)
        .query("SELECT DISTINCT design FROM parts WHERE $name IN (study, model)", {"name": name})[
            "design"
        ]
        .tolist()
    )
    if set(taken) - {"measured"}:
        raise ValueError(f"{name!r} is a study or model in {store}. Choose another with --name.")
    if taken and not replace:
        raise ValueError(
            f"{store} already has results named {name!r}. Choose another name with --name, or "
            "pass --replace."
        )


def add_measured(
    given: Path | None,
    name: str,
    vectors: Vectors,
    counts: np.ndarray | None,
    layers: Sequence[MeasuredLayer],
    settings: Mapping[str, Any],
    *,
    data_key: str,
    replace: bool = False,
) -> Path:
    """Publish as a study of its own, because a study holds only one set of settings and data."""
    _, total, width = vectors.shape
    dimension, four_point = [condition_row(0, total, counts)], [prompt_row(name, total)]
    for each in layers:
        dimension += measurement_rows(0, each.layer, each.measurement, each.counts)
        rows = four_point_rows(
            each.hyperbolicity,
            example=name,
            span="full",
            tokens="all",
            distance=settings["distance"],
            n_tokens=total,
        )
        four_point.append(
            rows.set_column(rows.schema.get_field_index("layer"), "layer", pa.array([each.layer]))
        )
    shared: dict[str, Any] = {
        "study": name,
        "model": name,
        "domain": DOMAIN,
        "design": "measured",
        "settings_key": digest(settings),
        "data_key": data_key,
        "revision": data_key,
        "settings": json.dumps(settings),
        "source": vectors.name,
        "dtype": vectors.dtype,
    }
    of_kind: dict[str, tuple[list[pa.Table], dict[str, Any]]] = {
        "dimension": (dimension, {"word_class": "any", "total": total, "partition_id": 0}),
        "hyperbolicity": (four_point, {}),
    }
    provenance = Provenance(n_layers=max(vectors.layers), width=width, device="cpu")
    store, start_from = writable_store(given)
    store.parent.mkdir(parents=True, exist_ok=True)
    # The lock keeps two runs from both finding a name free.
    with TemporaryDirectory() as folder, FileLock(store.with_name(f".{store.name}.names.lock")):
        check_name(given, name, replace=replace)
        parts = {}
        for kind, (tables, fields) in of_kind.items():
            part = Part(key=digest(kind, shared), kind=kind, **shared, **fields)
            parts[part] = Path(folder, f"{kind}.parquet")
            write_part(parts[part], tables, provenance)
        description = f"Vectors from {vectors.name}"
        publish(store, parts, descriptions={name: description}, start_from=start_from)
    return store

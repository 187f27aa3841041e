"""Auditing a store's rows: integrity, complete grids, the delta_rel ceiling and regimes."""

from dataclasses import dataclass
from typing import Literal

import duckdb

from ..geometry.four_point import DELTA_REL_CEILING
from .parts import RESULT_TABLES
from .store import Store


@dataclass(frozen=True)
class Finding:
    check: str
    outcome: Literal["passed", "failed", "not checked"]
    detail: str = ""


_VIEWS = ("models", "conditions", "id_results", "same_word_fractions", "prompts", "hyperbolicity")
_SERIES = "study, model, domain, design, word_class, total"
_KEYS = {
    "parts": "part_id",
    "condition_rows": "part_id, condition",
    "layer_rows": "part_id, condition, layer",
    "estimate_rows": "part_id, condition, layer, estimator, k",
    "prompt_rows": "part_id, example",
    "four_point_rows": "part_id, example, layer, span, tokens, distance",
}
_PARENTS = {
    "condition_rows": "parts",
    "layer_rows": "condition_rows",
    "estimate_rows": "layer_rows",
    "prompt_rows": "parts",
    "four_point_rows": "prompt_rows",
}
# delta and the diameter are each rounded to float32.
_CEILING = DELTA_REL_CEILING * (1 + 1e-6)


def _varying(value: str, within: str, rows: str = "parts") -> str:
    return f"""
        FROM {rows} QUALIFY min({value}) OVER (PARTITION BY {within})
                         <> max({value}) OVER (PARTITION BY {within})
    """


_CHECKS: dict[str, dict[str, str]] = {
    # For each fault, a query that gives the part_id of each row that has it.
    "No orphans": {
        f"rows of {table} have no row in {parent}": (
            f"FROM {table} ANTI JOIN {parent} USING ({_KEYS[parent]})"
        )
        for table, parent in _PARENTS.items()
    },
    "No duplicates": {
        **{
            f"rows of {table} are repeated": (
                f"SELECT part_id FROM {table} GROUP BY {key} HAVING count(*) > 1"
            )
            for table, key in _KEYS.items()
        },
        "parts hold the same unit of work": _varying(
            "part_id", f"kind, {_SERIES}, vocabulary_seed, partition_id"
        ),
        "a model or study has two rows of labels": """
            SELECT part_id FROM parts
            LEFT JOIN model_labels USING (model) LEFT JOIN studies USING (study)
            GROUP BY part_id, key HAVING count(*) > 1
        """,
    },
    "Nothing stale": {
        "a study mixes settings": _varying("settings_key", "study, kind"),
        "a domain mixes versions of its data": _varying("data_key", "study, kind, domain"),
        "a model mixes revisions": _varying("revision", "study, kind, model"),
        "a series mixes dtypes, depths or final norms": _varying(
            "(dtype, n_layers, final_norm)", f"kind, {_SERIES}"
        ),
    },
    "Complete grids": {
        "parts have no results": """
            FROM parts WHERE part_id NOT IN (SELECT part_id FROM estimate_rows)
                         AND part_id NOT IN (SELECT part_id FROM four_point_rows)
        """,
        "a series lacks partitions": f"""
            FROM parts WINDOW series AS (PARTITION BY kind, {_SERIES})
            QUALIFY count(*) OVER series < greatest(count(DISTINCT vocabulary_seed) OVER series, 1)
                * (max(partition_id) OVER series - min(partition_id) OVER series + 1)
        """,
        "parts lack levels": """
            FROM (
                SELECT part_id, study, settings, list(n ORDER BY condition) AS found
                FROM condition_rows JOIN parts USING (part_id) WHERE design = 'levels' GROUP BY ALL
            )
            QUALIFY len(found) < max(len(found)) OVER (PARTITION BY study)
                OR found <> list_sort(TRY_CAST(settings -> 'levels' AS INTEGER[]))
        """,
        "conditions lack layers": """
            SELECT part_id FROM condition_rows JOIN parts USING (part_id)
            LEFT JOIN layer_rows USING (part_id, condition) WHERE design <> 'measured'
            GROUP BY part_id, condition, n_layers
            HAVING list(layer ORDER BY layer) IS DISTINCT FROM range(n_layers + 1)
        """,
        "layers lack estimates": """
            FROM (
                SELECT part_id, study, count(estimator) AS found,
                       count(*) FILTER (estimator IN ('gride', 'mle')) AS scaled,
                       TRY_CAST(any_value(settings) -> 'k' AS INTEGER[]) AS scales,
                       TRY_CAST(any_value(settings) -> 'estimators' AS VARCHAR[]) AS estimators
                FROM layer_rows JOIN parts USING (part_id)
                LEFT JOIN estimate_rows USING (part_id, condition, layer)
                GROUP BY part_id, study, condition, layer
            )
            QUALIFY found < max(found) OVER (PARTITION BY study)
                OR scaled < list_unique(scales) * len(list_intersect(estimators, ['gride', 'mle']))
        """,
        "prompts lack layers, spans, token sets or distances": """
            WITH grids AS (
                SELECT part_id, count(DISTINCT distance) AS distances
                FROM four_point_rows GROUP BY part_id
            ), found AS (
                SELECT part_id, example, count(*) AS size, min(layer) AS low, max(layer) AS high
                FROM four_point_rows GROUP BY ALL
            )
            FROM prompt_rows JOIN parts USING (part_id) JOIN grids USING (part_id)
            LEFT JOIN found USING (part_id, example)
            WHERE design <> 'measured' AND (size, low, high) IS DISTINCT FROM (
                (n_layers + 1) * if(design = 'generation', 3, 1) * 2
                * greatest(distances, list_unique(TRY_CAST(settings -> 'distances' AS VARCHAR[]))),
                0, n_layers
            )
        """,
        "models differ in their number of prompts": _varying(
            "size",
            "study, domain, design",
            "(SELECT part_id, study, domain, design, count(*) AS size FROM prompts GROUP BY ALL)",
        ),
    },
    "Values in range": {
        "dimensions are not positive and finite": (
            "FROM estimate_rows WHERE NOT (dimension > 0 AND isfinite(dimension))"
        ),
        "same-word fractions lie outside 0 to 1": (
            "FROM layer_rows WHERE fraction NOT BETWEEN 0 AND 1"
        ),
        "missing values have no reason": """
            SELECT part_id FROM estimate_rows WHERE dimension IS NULL AND note IS NULL UNION ALL
            SELECT part_id FROM hyperbolicity WHERE delta_rel IS NULL AND note IS NULL
        """,
    },
    "δ_rel ceiling": {
        f"{column} lies outside 0 to {DELTA_REL_CEILING:.3f}": f"""
            FROM hyperbolicity WHERE {column} < 0 OR NOT isfinite({column})
                                  OR (distance <> 'cosine' AND {column} > {_CEILING})
        """
        for column in ("delta_rel", "null_delta_rel")
    },
    "Regimes": {
        "n and m do not match the number of samples": """
            FROM conditions
            WHERE n * m <> n_samples OR (design = 'levels' AND m IS DISTINCT FROM total // n)
        """,
        "regimes or rho_min do not follow from m and k": """
            FROM id_results JOIN condition_rows USING (part_id, condition, m)
            -- The regimes of a user's own vectors count each word's distinct points.
            WHERE (design <> 'measured' OR n_points = n_samples) AND k IS NOT NULL AND (
                regime IS DISTINCT FROM CASE
                    WHEN k < m THEN 'local' WHEN k <= 2 * (m - 1) THEN 'transition' ELSE 'global'
                END
                OR coalesce(abs(rho_min - greatest(0, 1 - (m - 1) / k)), 1) > 1e-9
            )
        """,
        "the regimes' shares do not add up to 1": (
            "FROM estimate_rows WHERE abs(local_share + transition_share + global_share - 1) > 1e-9"
        ),
    },
}


def audit(store: Store) -> list[Finding]:
    """Check all that a store's own rows can show. An unreadable store has that finding alone."""
    with store.cursor() as cursor:
        try:
            size = _read_all(cursor)
            findings = [_check(cursor, name, faults) for name, faults in _CHECKS.items()]
        except duckdb.Error as error:
            return [Finding("Readable", "failed", str(error).splitlines()[0])]
    return [Finding("Readable", "passed", f"{size:,} rows"), *findings]


def _read_all(cursor: duckdb.DuckDBPyConnection) -> int:
    """Hash every value, so that DuckDB reads each block and tests its checksum."""
    for view in _VIEWS:
        cursor.execute(f"FROM {view} LIMIT 0")
    return sum(
        cursor.execute(f"SELECT count(*), bit_xor(hash(t)) FROM {table} AS t").fetchall()[0][0]
        for table in ("meta", "studies", "model_labels", "reported", "parts", *RESULT_TABLES)
    )


def _check(cursor: duckdb.DuckDBPyConnection, name: str, faults: dict[str, str]) -> Finding:
    found = []
    for fault, sql in faults.items():
        [(count, place)] = cursor.execute(f"""
            SELECT count(*), min(concat_ws(', ', study, model, domain, 'part ' || part_id))
            FROM (SELECT part_id FROM ({sql}))
            LEFT JOIN (SELECT DISTINCT ON (part_id) * FROM parts) USING (part_id)
        """).fetchall()
        if count:
            found.append(f"{fault}: {count:,} found, first in {place}")
    return Finding(name, "failed" if found else "passed", "\n".join(found))

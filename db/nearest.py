"""The measured condition that is most like a user's."""

from typing import Any

from .store import Store

# The regime follows from k / m, so that comes before N and k themselves.
_NEAREST = """
    WITH measured AS (
        SELECT study, model, domain, word_class, total, n, m, k, regime, layer,
               avg(dimension) AS dimension
        FROM id_results
        WHERE design = 'levels' AND estimator = 'gride' AND layer = n_layers // 2
              AND dimension IS NOT NULL
        GROUP BY ALL
    )
    SELECT * FROM measured
    ORDER BY regime <> $regime, round(abs(ln(k / m / ($k / $m))), 1),
             abs(ln(total / $total)) + abs(ln(k / $k)), abs(ln(m / $m)),
             word_class <> 'NOUN', study, model, domain, word_class, n, k
    LIMIT 1
"""


def nearest_condition(
    store: Store, *, total: int, m: int, k: int, regime: str
) -> dict[str, Any] | None:
    """That condition, with its GRIDE at the middle layer as a mean over partitions."""
    with store.cursor() as cursor:
        row = cursor.execute(
            _NEAREST, {"total": total, "m": m, "k": k, "regime": regime}
        ).fetchone()
        names = [column[0] for column in cursor.description]
    return None if row is None else dict(zip(names, row, strict=True))

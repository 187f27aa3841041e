"""Which columns of a table are coordinates, and which are an index, labels or other facts."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from .delimited import plain
from .inputs import Source
from .labels import LABEL_NAMES
from .tables import is_index

_BLOCK_ROWS = 200
_NOT_COORDINATES = (*LABEL_NAMES, "id", "idx", "group")
_NUMBERED = re.compile(r"(.*?)\d+\W*")
_LAYER = re.compile(r"layers?([_ ]?(idx|id|index|num|number|no))?")
# As many numbered columns as this are vectors, and not a few facts about each point.
_LARGE_FAMILY = 8


def find_coordinates(
    source: Source,
    names: Sequence[str],
    sample: np.ndarray,
    ignore: Collection[str],
    notes: list[str],
    *,
    headed: bool = True,
) -> tuple[list[int], bool]:
    """The positions of the coordinates, given the first rows as numbers (NaN for text), and
    whether their names, such as dim_0, say that they are coordinates."""
    ignored = set(map(plain, ignore))
    if unknown := ignored - set(map(plain, names)):
        raise ValueError(f"{source.name} has no column {min(unknown)!r}.")
    at = [
        i
        for i, name in enumerate(names)
        if not is_index(name) and plain(name) not in ignored and plain(name) not in _NOT_COORDINATES
    ]
    stem, family = _largest_family(source, {i: plain(names[i]) for i in at if headed})
    # A column of words holds the odd number. One with more is checked cell by cell later.
    at = [i for i in at if np.isfinite(sample[:, i]).mean() > 0.2]
    if numbered := len(family) > max(1, len(set(at) - set(family))):
        at = family
    elif 0 in at and all_whole(sample[:, 0]) and (np.diff(sample[:, 0]) == 1).all():
        at.remove(0)
    if not at:
        raise ValueError(f"{source.name} has no columns of numbers. Each coordinate is one column.")
    kept = set(at)
    if left := [repr(name[:40]) for i, name in enumerate(names) if i not in kept]:
        more = ", ..." * (len(left) > 10)
        notes.append(f"{source.name}: not read as coordinates: {', '.join(left[:10])}{more}.")
    return at, numbered and bool(stem)


def _largest_family(source: Source, names: dict[int, str]) -> tuple[str, list[int]]:
    """The most columns whose names differ only in a final number, and what they start with."""
    families: dict[str, list[int]] = defaultdict(list)
    for i, name in names.items():
        if as_number(name) is not None:
            families[""].append(i)
        elif found := _NUMBERED.fullmatch(name):
            families[found[1]].append(i)
    large = [names[family[0]] for family in families.values() if len(family) >= _LARGE_FAMILY]
    if len(large) > 1:
        raise ValueError(
            f"{source.name} has several sets of numbered columns, from {large[0][:40]!r} and from "
            f"{large[1][:40]!r}. Save one set alone, or save them as .npy to measure them as one."
        )
    return max(families.items(), key=lambda family: len(family[1]), default=("", []))


def checked_for_labels(source: Source, names: list[str], points: np.ndarray) -> np.ndarray:
    """The points, unless a column that varies holds whole numbers where others hold fractions."""
    whole = np.ones(len(names), bool)
    for start in range(0, len(points), _BLOCK_ROWS):
        block = points[start : start + _BLOCK_ROWS, whole]
        whole[whole] = (block == block.round()).all(axis=0)
    for i in () if whole.all() else np.flatnonzero(whole):
        if np.ptp(points[:, i]):
            raise ValueError(
                f"Column {names[i]!r} of {source.name} holds whole numbers among fractions, as an "
                f"index or a label does. Leave it out with --ignore '{names[i]}', or save the "
                "vectors as .npy to keep it."
            )
    return points


def check_one_layer(source: Source, names: Sequence[str], ignore: Collection[str]) -> None:
    for name in filter(_LAYER.fullmatch, set(map(plain, names)) - set(map(plain, ignore))):
        raise ValueError(
            f"{source.name} has a column named {name}, and its rows would be pooled. Save a stack "
            f"of (layers, points, width) as .npy or, if this is one layer, pass --ignore '{name}'."
        )


def as_number(cell: str, decimal_comma: bool = False) -> float | None:
    try:
        return float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        return None


def all_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == numbers.round()).all())

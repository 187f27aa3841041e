"""A user's vectors: one layer or a stack."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from .arrays import ARRAYS, StoredArray, load, stored_arrays
from .inputs import Source, check_size, extension, limits_of
from .tables import DELIMITED, PARQUET
from .vector_tables import delimited_vectors, parquet_vectors

_LAYER_NAME = re.compile(r"((?:\D*(?:layer|block|hidden)\D*|[hl][_.]?)?)(\d{1,4})(\D*)", re.I)
# With no other arrays to show which part counts, hidden_fp16 and l2_normalized name no layer.
_ONE_LAYER_NAME = re.compile(
    r"(?:\D*(?:layer|block|hidden|hidden_state)s?[-_. ]?|(?:[hl][_.]?)?(?=\d+$))(\d{1,4})\D*", re.I
)
# More layers than any model has, which are the points if they outnumber the next axis.
_IMPLAUSIBLE_DEPTH = 200


@dataclass(frozen=True)
class Vectors:
    name: str
    layers: dict[int, np.ndarray]
    """Each layer's (points, width) by its number. All are finite and have one shape."""
    dtype: str
    """As the file stores them."""
    notes: list[str]
    """How the file was read."""

    @property
    def shape(self) -> tuple[int, ...]:
        """(layers, points, width)."""
        return len(self.layers), *next(iter(self.layers.values())).shape


def read_vectors(source: Source, key: str | None = None, ignore: Collection[str] = ()) -> Vectors:
    """Read the array or column named `key`, if there are several. `ignore` names columns."""
    notes: list[str] = []
    kind, dtype = extension(source), None
    if kind in ARRAYS:
        layers, dtype = _array_layers(source, key, notes)
    elif kind in PARQUET:
        layers = _layers(source, parquet_vectors(source, key, ignore, notes))
    elif kind in DELIMITED and key is None:
        layers = _layers(source, delimited_vectors(source, ignore, notes))
    elif kind in DELIMITED:
        raise ValueError(f"--key names an array or a column of lists, and {source.name} has none.")
    else:
        raise ValueError(
            f"{source.name} is not read as vectors. Save them as .npy, .npz, .safetensors, "
            ".parquet or .csv. Pickles, such as .pt files, can run code and are never loaded."
        )
    for number, points in layers.items():
        if not (finite := np.isfinite(points).all(axis=1)).all():
            raise ValueError(
                f"{source.name} has NaN, infinity or a missing value in {(~finite).sum():,} of the "
                f"points of layer {number}, first in point {finite.argmin() + 1:,} (counting from "
                "1). Remove those points and their labels."
            )
    return Vectors(source.name, layers, dtype or next(iter(layers.values())).dtype.name, notes)


def _array_layers(
    source: Source, key: str | None, notes: list[str]
) -> tuple[dict[int, np.ndarray], str | None]:
    """The layers, and their stored type if NumPy has none like it."""
    arrays = stored_arrays(source)
    if key is not None:
        chosen = [name for name in arrays if name == key]
    else:
        chosen = [name for name, array in arrays.items() if len(array.shape) > 1] or list(arrays)
    dtype = "bfloat16" if any(arrays[name].bfloat16 for name in chosen) else None
    if len(chosen) == 1:
        array = arrays[chosen[0]]
        if not array.dtype.hasobject:
            _check_shape(source, array.shape)
        if chosen[0]:
            notes.append(f"{source.name}: vectors from {chosen[0]!r}.")
        layers = _layers(source, load(source, array))
        named = _ONE_LAYER_NAME.fullmatch(chosen[0]) if len(array.shape) == 2 else None
        return {int(named[1]): layers[0]} if named else layers, dtype
    stack = _numbered_layers({name: arrays[name] for name in chosen})
    if not stack:
        listed = ", ".join(f"{name!r} {array.shape}" for name, array in list(arrays.items())[:20])
        raise ValueError(
            f"Name the array of {source.name} that holds the vectors with --key. "
            f"It has: {listed or 'none'}."
        )
    if last := next(filter(re.compile(r"[\W_]-\d").search, chosen), None):
        raise ValueError(
            f"{source.name} counts layers from the end, as in {last!r}. Number them from 0, the "
            "embeddings."
        )
    _check_shape(source, (len(stack), *next(iter(stack.values())).shape))
    check_size(source, bytes=sum(array.bytes for array in stack.values()))
    notes.append(f"{source.name}: a layer from each array, numbered as in its name.")
    return {
        number: _layers(source, load(source, array))[0] for number, array in stack.items()
    }, dtype


def _numbered_layers(arrays: dict[str, StoredArray]) -> dict[int, StoredArray]:
    """Arrays of one shape with names such as layer_0 and layer_12, by number. Else nothing."""
    named = [found for name in arrays if (found := _LAYER_NAME.fullmatch(name))]
    stack = {int(found[2]): arrays[found[0]] for found in named}
    kinds = {(found[1], found[3], arrays[found[0]].shape) for found in named}
    alike = len(stack) == len(arrays) and len(kinds) == 1 and len(kinds.pop()[2]) == 2
    return dict(sorted(stack.items())) if alike else {}


def _layers(source: Source, array: np.ndarray) -> dict[int, np.ndarray]:
    _check_shape(source, array.shape)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{source.name} must hold real numbers, not {array.dtype}.")
    return dict(enumerate(array if array.ndim == 3 else [array]))


def _check_shape(source: Source, shape: tuple[int, ...]) -> None:
    if len(shape) not in (2, 3) or 0 in shape:
        raise ValueError(
            f"{source.name} has the shape {shape}. Vectors have the shape (points, width) or "
            "(layers, points, width)."
        )
    depth, points, width = (1, *shape)[-3:]
    if depth > (most := limits_of(source).layers):
        raise ValueError(
            f"{source.name} has the shape {shape}, read as (layers, points, width), and the limit "
            f"is {most:,} layers. If the points come first, swap the first two axes."
        )
    if depth > max(points, _IMPLAUSIBLE_DEPTH):
        raise ValueError(
            f"{source.name} has the shape {shape}, which is {depth:,} layers of {points:,} points. "
            "If the points come first, swap the first two axes."
        )
    check_size(source, points=points, width=width, vectors=depth * points)

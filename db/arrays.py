"""Arrays in .npy, .npz and .safetensors files, sized up from their headers before being read."""

import json
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from .inputs import Source, check_size, extension, open_bytes

ARRAYS = (".npy", ".npz", ".safetensors")

_MAX_HEADER_BYTES = 2**20
_MAX_ARRAYS = 2_048
_SAFETENSORS_TYPES = {
    "BF16": "<u2",
    "BOOL": "?",
    **{f"F{8 * size}": f"<f{size}" for size in (2, 4, 8)},
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)},
}
_FAULTS = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    RuntimeError,
    struct.error,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class StoredArray:
    shape: tuple[int, ...]
    dtype: np.dtype
    read: Callable[[], np.ndarray]
    bfloat16: bool = False

    @property
    def bytes(self) -> int:
        """In memory, where numbers are worked on as float32 at least."""
        return prod(self.shape) * max(self.dtype.itemsize, 4)


def stored_arrays(source: Source) -> dict[str, StoredArray]:
    """The file's arrays by name. That of a .npy file has the name ""."""
    with _opened(source) as file:
        if extension(source) == ".safetensors":
            return _safetensors(source, file)
        if extension(source) == ".npy":
            return {"": StoredArray(*_npy_header(file), partial(_read_npy, source))}
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            if len(members) > _MAX_ARRAYS:
                raise ValueError(f"it holds over {_MAX_ARRAYS:,} arrays")
            # Python unpacks the other methods a whole block at a time, however large.
            if {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise ValueError("it is not compressed as numpy.savez_compressed does it")
            return {
                member.filename.removesuffix(".npy"): StoredArray(
                    *_npy_header(archive.open(member)), partial(_read_npz, source, member.filename)
                )
                for member in members
            }


def load(source: Source, array: StoredArray) -> np.ndarray:
    if array.dtype.hasobject:
        raise ValueError(
            f"{source.name} holds pickled Python objects, which are never loaded because they can "
            "run code. Save a plain array: np.stack(rows).astype('float32'), or labels.astype(str)."
        )
    check_size(source, bytes=array.bytes)
    return array.read()


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    with open_bytes(source) as file:
        try:
            yield file
        except _FAULTS as error:
            raise ValueError(
                f"{source.name} is damaged, cut short or not a {extension(source)} file: {error}"
            ) from error


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    # Later versions exist only for headers of over 64 KiB and for named fields.
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("it does not hold a plain array as numpy.save writes it")
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    return _shape(shape), dtype


def _shape(sizes: Any) -> tuple[int, ...]:
    if not all(isinstance(size, int) and size >= 0 for size in sizes):
        raise ValueError("an array's shape is not valid")
    return tuple(sizes)


def _read_npy(source: Source) -> np.ndarray:
    with _opened(source) as file:
        if isinstance(source, Path) and source.suffix.lower() == ".npy":
            return np.load(source, mmap_mode="r", allow_pickle=False)
        return np.lib.format.read_array(file, allow_pickle=False)


def _read_npz(source: Source, member: str) -> np.ndarray:
    with _opened(source) as file, zipfile.ZipFile(file) as archive:
        return np.lib.format.read_array(archive.open(member), allow_pickle=False)


def _safetensors(source: Source, file: IO[bytes]) -> dict[str, StoredArray]:
    """The format is a header's length, the header in JSON, then the tensors' bytes.

    The safetensors package cannot give NumPy bfloat16, in which most hidden states are saved.
    """
    (length,) = struct.unpack("<Q", file.read(8))
    if length > _MAX_HEADER_BYTES:
        raise ValueError("its header is too long")
    arrays = {}
    for name, entry in json.loads(file.read(length)).items():
        if name != "__metadata__":
            if entry["dtype"] not in _SAFETENSORS_TYPES:
                raise ValueError(f"{entry['dtype']} is not read, so save it as float32")
            dtype, shape = np.dtype(_SAFETENSORS_TYPES[entry["dtype"]]), _shape(entry["shape"])
            start, end = _shape(entry["data_offsets"])
            if end - start != prod(shape) * dtype.itemsize:
                raise ValueError(f"the size of {name!r} does not fit its shape")
            read = partial(_read_tensor, source, entry, 8 + length + start, end - start)
            arrays[name] = StoredArray(shape, dtype, read, entry["dtype"] == "BF16")
    return arrays


def _read_tensor(source: Source, entry: dict[str, Any], start: int, size: int) -> np.ndarray:
    with _opened(source) as file:
        file.seek(start)
        values = np.frombuffer(file.read(size), _SAFETENSORS_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":
            # A bfloat16 is the upper half of a float32.
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.reshape(entry["shape"])

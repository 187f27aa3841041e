"""A user's file, on disk or uploaded, and how much of it may be read."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, cast

from ..geometry.arguments import MAX_POINTS
from ..geometry.neighbours import MAX_NEIGHBOUR_PAIRS

MAX_UPLOADED_ROW = 10**6
"""Characters. A parser turns a row into objects many times its size."""


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory and never written to disk."""

    name: str
    data: bytes = field(repr=False)


Source = Path | Upload


@dataclass(frozen=True, kw_only=True)
class Limits:
    bytes: int
    """Of an upload, before and after unpacking, and of an array in memory."""
    labels: int
    points: int
    width: int
    layers: int
    vectors: int
    """Layers times points."""
    neighbours: int
    """Points times the neighbours searched for each."""
    advice: str


FILE_LIMITS = Limits(
    bytes=64 * 10**9,
    labels=50_000_000,
    points=MAX_POINTS,
    width=131_072,
    layers=1_024,
    vectors=50_000_000,
    neighbours=MAX_NEIGHBOUR_PAIRS,
    advice="Take a sample.",
)
UPLOAD_LIMITS = Limits(
    bytes=100 * 10**6,
    labels=2_000_000,
    points=10_000,
    width=8_192,
    layers=130,
    vectors=100_000,
    neighbours=12_000_000,
    advice="Take a sample, or use the `layeratlas` command, whose limits are far higher.",
)
_UNITS = {
    "labels": "rows",
    "width": "columns",
    "vectors": "vectors (layers × points)",
    "neighbours": "neighbours (points × k)",
}


def limits_of(source: Source) -> Limits:
    return UPLOAD_LIMITS if isinstance(source, Upload) else FILE_LIMITS


def check_size(source: Source, **found: int) -> None:
    """Refuse a file that is past a limit. The keywords are fields of `Limits`."""
    limits = limits_of(source)
    for name, amount in found.items():
        if amount > (limit := getattr(limits, name)):
            unit = _UNITS.get(name, name)
            raise ValueError(
                f"{source.name} is over the limit of {limit:,} {unit}. {limits.advice}"
            )


def check_columns(source: Source, columns: int) -> None:
    """A table has room for an index and labels beside the widest vectors."""
    check_size(source, width=columns - 16)


def check_row(source: Source, characters: int) -> None:
    if characters > MAX_UPLOADED_ROW and isinstance(source, Upload):
        raise ValueError(f"{source.name} has a row of over {MAX_UPLOADED_ROW:,} characters.")


def extension(source: Source) -> str:
    """The extension that names the format, in lower case and without any .gz."""
    return PurePath(source.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if its name ends in .gz."""
    packed = source.name.lower().endswith(".gz")
    try:
        if isinstance(source, Upload):
            data = source.data
            check_size(source, bytes=len(data))
            if packed:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(UPLOAD_LIMITS.bytes + 1)
                check_size(source, bytes=len(data))
            yield io.BytesIO(data)
        elif not source.exists():
            raise ValueError(f"There is no file at {source}.")
        elif source.is_fifo() or source.is_char_device():
            raise ValueError(
                f"{source} is a stream, which cannot be read twice. Save it as a file."
            )
        else:
            with gzip.open(source) if packed else source.open("rb") as file:
                yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{source.name} is damaged or cut short ({error}).") from error


@contextmanager
def open_text(source: Source) -> Iterator[IO[str]]:
    """The file's text, with its line ends as they are."""
    try:
        with open_bytes(source) as file:
            if isinstance(file, io.BytesIO):
                # Blank lines cost time too. Halving leaves room for cells of several lines.
                data = file.getvalue()
                check_size(source, labels=max(data.count(b"\n"), data.count(b"\r")) // 2)
            yield io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    except UnicodeDecodeError as error:
        raise ValueError(
            f'{source.name} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        ) from error

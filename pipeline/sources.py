"""Finding a source's files or Hub data set, reading its rows, and hashing its content."""

import glob
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

lazy import datasets

from ..db.files import digest
from ..db.inputs import extension
from ..db.tables import DELIMITED, JSON_LINES, PARQUET, read_columns
from .spelling import unknown
from .study import Source

TABLE_ENDINGS = DELIMITED + JSON_LINES + PARQUET
TEXT_FORMATS = {".txt": "text", ".md": "text", ".raw": "wikitext", ".tokens": "wikitext"}
TEXT_FORMATS[".conllu"] = "conllu"


def files(source: Source, data_dir: Path) -> list[Path]:
    """The files that a source names. A folder gives those of a known kind, in order of name."""
    found: list[Path] = []
    for entry in source.path or ():
        path = data_dir / Path(entry).expanduser()
        if path.is_dir():
            matches = [
                file
                for file in sorted(path.rglob("*"))
                if extension(file) in {*TABLE_ENDINGS, *TEXT_FORMATS} - {".json"}  # often metadata
                and file.stem.lower() not in ("readme", "license", "licence")
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
        elif path.exists():
            matches = [path]
        else:
            pattern = str(Path(entry).expanduser())
            names = glob.glob(pattern, root_dir=data_dir, recursive=True)
            matches = [data_dir / name for name in sorted(names)]
        if not (matches := [match for match in matches if match.is_file()]):
            raise ValueError(
                f"{source.domain}: there is no data at {path}. Paths in a study are relative to "
                "--data-dir, and a folder must hold text, CoNLL-U, CSV, JSONL or Parquet files."
            )
        found += matches
    return list(dict.fromkeys(found))


def rows(
    source: Source, data_dir: Path, columns: Sequence[str | None]
) -> Iterator[tuple[str, ...]]:
    """The named columns of a source of tables, as text."""
    if source.hub is not None:
        yield from _hub_rows(source, source.hub, data_dir, columns)
    for path in files(source, data_dir):
        yield from read_columns(path, columns)


def hash_files(paths: Iterable[Path]) -> str:
    hashes = []
    for path in paths:
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)


def hash_texts(texts: Iterable[str]) -> str:
    total = hashlib.sha256()
    for text in texts:
        total.update(f"{len(text)}:{text}".encode())
    return digest(total.hexdigest())


def describe(source: Source, data_dir: Path) -> str:
    """A source for the store, which may be shared: its credit and name, never its folder."""
    named = [Path(entry).name for entry in source.path or ()] or [source.builtin or ""]
    if source.hub is not None:
        folder = data_dir / source.hub
        named = [folder.name if folder.is_dir() else source.hub, source.config or "", source.split]
    return "; ".join(filter(None, [source.credit, ", ".join(filter(None, named))]))


def _hub_rows(
    source: Source, hub: str, data_dir: Path, columns: Sequence[str | None]
) -> Iterator[tuple[str, ...]]:
    name = str(data_dir / hub) if (data_dir / hub).is_dir() else hub
    try:
        data = datasets.load_dataset(
            name, source.config, split=source.split, revision=source.revision
        )
    except Exception as error:  # datasets passes on the errors of every library under it.
        raise ValueError(
            f"{source.domain}: could not load the data set {hub!r} ({error}) Check hub, config "
            "and split, and the connection. A gated data set needs `hf auth login`."
        ) from error
    names = [column or "text" for column in columns]
    for column in names:
        if column not in data.column_names:
            raise ValueError(f"In {hub}, {unknown('column', column, data.column_names)}")
    for batch in data.select_columns(list(set(names))).iter(1000):
        for row in zip(*(dict(batch)[column] for column in names), strict=True):
            if any(isinstance(cell, list | dict) for cell in row):
                raise ValueError(f"In {hub}, {' or '.join(names)} holds nested values, not text.")
            yield tuple("" if cell is None else str(cell) for cell in row)

"""A corpus as a stream of documents. A sample's context never crosses from one to the next."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..db.files import digest
from ..db.inputs import extension, open_text
from ..db.tables import DELIMITED, JSON_LINES
from . import builtin_texts
from .sources import TABLE_ENDINGS, TEXT_FORMATS, files, hash_files, hash_texts, rows
from .study import Corpus

# A longer document is cut at the next break, so that memory stays bounded.
_MOST_CHARACTERS = 2_000_000
_WIKITEXT_TITLE = re.compile(r" ?= [^=].* =\s*")
_WIKITEXT_HEADING = re.compile(r" ?= .* =\s*")
_WIKITEXT_JOINER = re.compile(r"\s@([-,.])@\s")


def format_of(corpus: Corpus, data_dir: Path) -> str:
    """text, wikitext or conllu. A table's cells are text unless the corpus says otherwise."""
    if corpus.format is not None:
        return corpus.format
    known = dict.fromkeys(TABLE_ENDINGS, "text") | TEXT_FORMATS
    found = set()
    for path in files(corpus, data_dir):
        if extension(path) not in known:
            raise ValueError(
                f"{corpus.domain}: the ending of {path.name} does not say what it holds. Set "
                'format to "text", "wikitext" or "conllu".'
            )
        found.add(known[extension(path)])
    if len(found) > 1:
        raise ValueError(
            f"{corpus.domain}: its files mix the formats {' and '.join(sorted(found))}. "
            'Name the files of one format, with a pattern such as "*.conllu".'
        )
    return found.pop() if found else "text"


def content_key(corpus: Corpus, data_dir: Path) -> str:
    """A hash of the corpus's documents, taken from the bytes of its files where it has any."""
    if corpus.path is None:
        return hash_texts(documents(corpus, data_dir))
    paths = files(corpus, data_dir)
    # Under another ending, the bytes of these tables would be read as other documents.
    tables = [extension(path) for path in paths if extension(path) in DELIMITED + JSON_LINES]
    return digest(hash_files(paths), format_of(corpus, data_dir), corpus.column, *tables)


def documents(corpus: Corpus, data_dir: Path) -> Iterator[str]:
    """Each document's text, or for CoNLL-U its lines."""
    if corpus.builtin is not None:
        prose = corpus.builtin == "python-prose"
        yield from builtin_texts.prose_documents() if prose else builtin_texts.functions()
        return
    kind = format_of(corpus, data_dir)
    paths = files(corpus, data_dir)
    if all(extension(path) in TABLE_ENDINGS for path in paths):
        cells = (cell for (cell,) in rows(corpus, data_dir, [corpus.column]))
        if kind == "wikitext":
            cells = _wikitext(line for cell in cells for line in cell.split("\n"))
        yield from cells
        return
    for path in paths:
        if extension(path) in TABLE_ENDINGS:
            raise ValueError(
                f"{corpus.domain}: {path.name} is a table among text files. Name one kind."
            )
        if corpus.column is not None:
            raise ValueError(f"{corpus.domain}: {path.name} is not a table, so it has no columns.")
        yield from {"text": _text, "wikitext": _wikitext, "conllu": _conllu}[kind](_lines(path))


def _lines(path: Path) -> Iterator[str]:
    with open_text(path) as file:
        for line in file:
            yield line.rstrip("\r\n") + "\n" * line.endswith(("\r", "\n"))


def _grouped(lines: Iterable[str], starts: Callable[[str, int], object]) -> Iterator[list[str]]:
    """Lines in groups. `starts(line, characters so far)` says where a new one begins."""
    group: list[str] = []
    size = 0
    for line in lines:
        if group and starts(line, size):
            yield group
            group, size = [], 0
        group.append(line)
        size += len(line)
    yield group


def _text(lines: Iterable[str]) -> Iterator[str]:
    return map("".join, _grouped(lines, lambda _, size: size > _MOST_CHARACTERS))


def _wikitext(lines: Iterable[str]) -> Iterator[str]:
    articles = _grouped(
        lines, lambda line, size: size > _MOST_CHARACTERS or _WIKITEXT_TITLE.fullmatch(line)
    )
    for article in articles:
        prose = (line.strip() for line in article if not _WIKITEXT_HEADING.fullmatch(line))
        yield _WIKITEXT_JOINER.sub(r"\1", "\n".join(filter(None, prose)))


def _conllu(lines: Iterable[str]) -> Iterator[str]:
    def starts(line: str, size: int) -> bool:
        return line.startswith("# newdoc") or (size > _MOST_CHARACTERS and line.isspace())

    return map("".join, _grouped(lines, starts))

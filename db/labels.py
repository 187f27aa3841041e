"""A user's labels: the word of each sample, and its group."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from .arrays import ARRAYS, load, stored_arrays
from .delimited import plain
from .inputs import Source, check_size, extension, limits_of
from .tables import DELIMITED, LINES, TEXT_NAMES, Table, is_index, open_table

LABEL_NAMES = ("word", "label", "words", "labels", "token", "tokens", "lemma", "target")
SENTENCE_NAMES = (*TEXT_NAMES, "sentence", "context")
MAX_GROUPS = 200
_CLASS_NAMES = ("label", "labels", "target")

_composed = partial(unicodedata.normalize, "NFC")


@dataclass(frozen=True)
class Labels:
    samples: pd.DataFrame
    """A row for each sample: word, group, file (its place among the files) and row (in that)."""
    notes: list[str]
    """How the files were read, and what was left out."""
    columns: list[str]
    """The column of each file that they come from."""

    @property
    def counts(self) -> np.ndarray:
        """The samples of each word, over all groups."""
        return self.samples["word"].value_counts().to_numpy()

    def group_counts(self) -> dict[str, np.ndarray]:
        groups = self.samples.groupby("group", sort=False)["word"]
        return {str(name): words.value_counts().to_numpy() for name, words in groups}


def read_labels(
    sources: Source | Sequence[Source],
    column: str | None = None,
    *,
    group: str | None = None,
    last_word: bool | None = None,
    count: int | None = None,
) -> Labels:
    """Read labels, or texts whose last word is the label. Without `group`, each file is a group.

    By default a column holds texts if most of its cells have three words or more. A known `count`
    of samples settles whether the first line of a one-column file is a header.
    """
    files = list(sources) if isinstance(sources, Sequence) else [sources]
    if not files:
        raise ValueError("Give at least one file of labels.")
    frames, notes, columns = [], [], []
    for number, (source, name) in enumerate(zip(files, _file_names(files), strict=True)):
        frame, heading = _read_file(source, column, group, last_word, count, notes)
        columns.append(heading)
        frames.append(frame.assign(file=number, **({} if group else {"group": name})))
        check_size(source, labels=sum(map(len, frames)))
    samples = pd.concat(frames, ignore_index=True)
    if (found := len(samples["group"].unique())) > MAX_GROUPS:
        raise ValueError(
            f"There are {found:,} groups and the limit is {MAX_GROUPS}. Check the column."
        )
    for kind, names in (("Labels", samples["word"]), ("Groups", samples["group"])):
        if pair := _near_twins(names.unique().tolist()):
            notes.append(
                f"{kind} such as {pair[0][:40]!r} and {pair[1][:40]!r} count as different."
            )
    return Labels(samples, notes, columns)


def label_table(source: Source, column: str | None = None, group: str | None = None) -> Table:
    """The table that holds labels. Of an array file, its columns are the one-dimensional arrays."""
    if extension(source) not in ARRAYS:
        expected = [column] if column else [*LABEL_NAMES, *SENTENCE_NAMES]
        return open_table(source, [*expected, *([group] if group else [])])
    arrays = {name or "label": a for name, a in stored_arrays(source).items() if len(a.shape) == 1}
    names = list(arrays)

    def cells(position: int) -> list[str]:
        array = arrays[names[position]]
        check_size(source, labels=array.shape[0])
        values = load(source, array).tolist()
        return [v.decode() if isinstance(v, bytes) else str(v) if v == v else "" for v in values]

    return Table(source.name, names, lambda at: zip(*map(cells, at), strict=True))


def last_word_of(text: str) -> str:
    """The last word, without the punctuation and symbols around it."""
    for token in reversed(text.rsplit(maxsplit=16)[-16:]):
        if token.isalnum():
            return token
        inside = [i for i, sign in enumerate(token) if unicodedata.category(sign)[0] in "LMN"]
        if inside:
            return token[inside[0] : inside[-1] + 1]
    return ""


def _read_file(
    source: Source,
    column: str | None,
    group: str | None,
    last_word: bool | None,
    count: int | None,
    notes: list[str],
) -> tuple[pd.DataFrame, str]:
    table = label_table(source, column, group)
    if not table.columns:
        raise ValueError(f"{source.name} holds no labels: it has no one-dimensional array.")
    at = _positions(table, column, group, last_word)
    heading = table.columns[at[0]]
    rows = islice(table.rows(at), limits_of(source).labels + 1)
    first = list(islice(rows, 1_000))
    if column is None:
        check_not_classes(table, at[0])
    if last_word is None:
        named = extension(source) not in LINES and plain(heading) in SENTENCE_NAMES
        long = sum(len(row[0].split(maxsplit=2)) >= (2 if named else 3) for row in first)
        last_word = plain(heading) not in LABEL_NAMES and 2 * long > len(first)
    label_of = last_word_of if last_word else str.strip
    words, groups = [], []
    for row in chain(first, rows):
        words.append(_composed(label_of(row[0])))
        if group:
            groups.append(_composed(row[1].strip()))
    check_size(source, labels=len(words))
    if extension(source) in LINES + DELIMITED and plain(heading) not in SENTENCE_NAMES:
        _check_no_stray_quotes(source, words)

    place, start = f"column {heading!r}", 0
    lone = extension(source) in DELIMITED and len(table.columns) == 1 and not (column or group)
    if extension(source) in LINES and len(table.columns) == 1:
        place = "each line"
        if words and plain(words[0]) in LABEL_NAMES + SENTENCE_NAMES:
            place += f", {words[0]!r} too (if that is a header, save the file as .csv)"
            if len(words) == count:
                _check_first_is_label(source, words[0], words[1:])
    elif lone and _is_sample(
        source, heading, _composed(label_of(heading)), words, last_word, count
    ):
        words.insert(0, _composed(label_of(heading)))
        place, start, heading = "each line, as there is no header", -1, "text"
    elif lone and count is None and plain(heading) not in LABEL_NAMES + SENTENCE_NAMES:
        place += " (if that first line is a sample and not a header, save the file as .txt)"
    notes.append(f"{source.name}: labels from {'the last word in ' * last_word}{place}.")

    frame = pd.DataFrame({"word": words, **({"group": groups} if group else {})}, dtype="str")
    kept = frame.assign(row=frame.index + start).loc[(frame != "").all(axis=1)]
    if kept.empty:
        raise ValueError(f"{source.name} has no labels (looked in {place}).")
    if missing := len(frame) - len(kept):
        lacking = "label or group" if group else "label"
        notes.append(f"{source.name}: rows with no {lacking} are left out ({missing:,}).")
    return kept, heading


def _positions(
    table: Table, column: str | None, group: str | None, last_word: bool | None
) -> list[int]:
    groups = [table.position(group)] if group else []
    others = [
        name for i, name in enumerate(table.columns) if i not in groups and not is_index(name)
    ]
    if column is None and len(others) == 1:
        column = others[0]
    names = set(map(plain, others))
    if last_word and names.intersection(SENTENCE_NAMES):
        names -= set(_CLASS_NAMES)
    obvious = [name for name in LABEL_NAMES if name in names] or SENTENCE_NAMES
    at = table.position(column, [name for name in obvious if name != plain(group or "")])
    if at in groups:
        raise ValueError(f"Column {group!r} of {table.name} cannot be both label and group.")
    return [at, *groups]


def check_not_classes(table: Table, at: int) -> None:
    """Labels that are not in the texts beside them are as likely to be classes as words."""
    if plain(table.columns[at]) not in _CLASS_NAMES:
        return
    texts = [i for i, name in enumerate(table.columns) if plain(name) in SENTENCE_NAMES]
    rows = islice(table.rows([at, texts[0]]), 1_000) if texts else ()
    inside = [plain(label) in plain(text) for label, text in rows]
    if 2 * sum(inside) < len(inside):
        raise ValueError(
            f"It is unclear which column of {table.name} to read. Name one: "
            f"{table.columns[texts[0]]!r} for the last word of each text, or "
            f"{table.columns[at]!r} if it stands for words and not for classes."
        )


def _check_no_stray_quotes(source: Source, words: list[str]) -> None:
    """All the rows between two quotes that are themselves tokens are read as one cell."""
    if broken := next((word for word in dict.fromkeys(words) if "\n" in word), None):
        raise ValueError(
            f"A label of {source.name} runs over several lines: {broken[:40]!r}. Write a quote "
            'that is itself a label as """", or save the table as JSONL or Parquet.'
        )


def _is_sample(
    source: Source, heading: str, label: str, words: list[str], texts: bool, count: int | None
) -> bool:
    """Whether the first line of a one-column file is data and not a header."""
    if plain(heading) in LABEL_NAMES + SENTENCE_NAMES:
        return False
    sentence = texts and len(heading.split()) >= 3
    if count is not None:
        if len(words) + 1 == count and not sentence:
            _check_first_is_label(source, label, words)
        return len(words) + 1 == count
    if heading == "0" and len(counts := Counter(words)) > 1 and len(set(counts.values())) == 1:
        return False  # What pandas calls a column, above a design that is balanced without it.
    return sentence if texts else label in words


def _check_first_is_label(source: Source, first: str, others: list[str]) -> None:
    """A header that makes up for a missing label would give the points each other's labels."""
    if first not in others and len(set(others)) < len(others):
        raise ValueError(
            f"The first line of {source.name}, {first[:40]!r}, occurs only there. If it is a "
            "header, one label is missing. If it is a label, save the file as .csv with the "
            "header word above it."
        )


def _near_twins(names: list[str]) -> tuple[str, str] | None:
    """Two names that differ only in letter case, character width or a closing mark."""
    seen: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFKC", name).casefold().rstrip(".,;:!?") or name
        if seen.setdefault(folded, name) != name:
            return seen[folded], name
    return None


def _file_names(files: Sequence[Source]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    for names in (
        [file.name for file in files],
        [str(file) if isinstance(file, Path) else file.name for file in files],
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{file.name} ({number})" for number, file in enumerate(files, start=1)]

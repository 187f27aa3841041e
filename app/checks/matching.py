"""The largest subsample of a user's rows in which the groups agree in lexical diversity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...db.delimited import plain
from ...db.inputs import Source
from ...db.labels import Labels, read_labels
from ...db.spreadsheet import is_formula
from ...db.subsample import take_rows
from ...geometry.arguments import whole_number
from ...geometry.matching import draw_counts, matched_counts
from ...geometry.ranges import Ranges, shared_scales
from .wording import counted, ranges_text


@dataclass(frozen=True, kw_only=True)
class Matched:
    rows: pd.DataFrame
    """The user's columns, and the file's name where there are several files."""
    words: int
    m: int | None
    """None for uneven counts."""
    total: int
    """Samples in each group."""
    seed: int
    comparable_k: Ranges
    groups: pd.DataFrame
    """For each group: group, words_before, total_before, words and total."""
    summary: str
    notes: list[str]

    def spreadsheet_notes(self) -> list[str]:
        """What writing the rows as CSV changes in them."""
        if changed := sum(map(is_formula, self.rows.to_numpy().flat)):
            return [
                f"A spreadsheet would run {counted(changed, 'cell')} as a formula, so each starts "
                "with an apostrophe. JSONL and Parquet keep the text exactly."
            ]
        return []


def match_groups(
    sources: Sequence[Source],
    column: str | None = None,
    *,
    group: str | None = None,
    last_word: bool | None = None,
    m: int | None = None,
    uneven: bool = False,
    seed: int = 0,
) -> Matched:
    """Match the groups that `read_labels` finds. In one file, `group` defaults to "group"."""
    group = "group" if group is None and len(sources) == 1 else group
    labels = read_labels(sources, column, group=group, last_word=last_word)
    before = labels.group_counts()
    if len(before) < 2:
        raise ValueError(f"Matching needs two groups or more, and {next(iter(before))!r} is alone.")
    wanted = matched_counts(list(before.values()), m=m, uneven=uneven)
    rng = np.random.default_rng(whole_number("seed", seed, least=0))
    drawn = pd.concat(
        samples.iloc[draw_counts(pd.factorize(samples["word"])[0], wanted, rng)]
        for _, samples in labels.samples.groupby("group", sort=False)
    ).sort_index()
    rows = _user_rows(sources, labels, drawn, column, group)

    total, ranges = int(wanted.sum()), shared_scales([wanted])
    even = int(wanted[0]) if wanted[0] == wanted[-1] else None
    spread = f"m = {even:,}" if even else f"{wanted[-1]:,} to {wanted[0]:,}"
    text = ranges_text("k", ranges)
    return Matched(
        rows=rows,
        words=len(wanted),
        m=even,
        total=total,
        seed=seed,
        comparable_k=ranges,
        groups=pd.DataFrame(
            {"group": name, "words_before": len(counts), "total_before": counts.sum()}
            for name, counts in before.items()
        ).assign(words=len(wanted), total=total),
        summary=(
            f"Each group keeps {counted(total, 'sample')}: {counted(len(wanted), 'word')}, "
            f"{spread} a word. "
            + (f"Their IDs can be compared at {text}." if text else "No k gives a clear regime.")
        ),
        notes=labels.notes,
    )


def _user_rows(
    sources: Sequence[Source],
    labels: Labels,
    drawn: pd.DataFrame,
    column: str | None,
    group: str | None,
) -> pd.DataFrame:
    headerless = set(labels.samples.loc[labels.samples["row"] < 0, "file"])
    frames = {
        place: take_rows(source, numbers, column, group, place in headerless)
        for place, source in enumerate(sources)
        if (numbers := drawn.loc[drawn["file"] == place, "row"].tolist())
    }
    spellings: dict[str, str] = {}
    for place, frame in frames.items() if len(frames) > 1 else ():
        # Each file's labels go into one column, as do columns whose names differ only in case.
        frame = frame.loc[:, [bool(name) or cells.ne("").any() for name, cells in frame.items()]]
        if plain(labels.columns[0]) not in map(plain, frame.columns):
            frame = frame.rename(columns={labels.columns[place]: labels.columns[0]})
        frames[place] = frame.rename(columns=lambda name: spellings.setdefault(plain(name), name))
        if frames[place].columns.has_duplicates:
            raise ValueError(f"Two columns of {sources[place].name} have one name. Rename one.")
    rows = pd.concat(frames.values(), ignore_index=True)
    if group is None:
        name = "group"
        while name in [plain(each) for each in rows.columns]:
            name = f"file_{name}"
        rows.insert(0, name, drawn["group"].to_numpy())
    return rows

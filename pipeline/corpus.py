"""Reading a tagged corpus: its word pool, where those words occur, and the samples' texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet as pq

from .tagging import CONTEXT_SENTENCES

pc: Any = pyarrow.compute  # Its functions are made when it is imported, so they have no types.


@dataclass(frozen=True)
class Pool:
    """The words of one class, in alphabetical order, and their occurrences that have a context.

    Word i's occurrences are those from starts[i] to starts[i + 1].
    """

    words: list[str]
    frequencies: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    """Where each occurrence is: its sentence's number << 32 | where in the sentence it ends."""
    contexts: np.ndarray
    """Equal, and small, for occurrences after the same three sentences. Two samples that share
    a target sentence, or have the same text, therefore share a context."""


class TaggedCorpus:
    def __init__(self, shards: Sequence[Path]) -> None:
        self.shards = shards
        sizes = (pq.read_metadata(shard).num_rows for shard in shards)
        self.first_sentence = np.fromiter(accumulate(sizes, initial=0), np.int64)
        counts = pa.concat_tables(_count_words(shard) for shard in shards)
        self.counts = counts.group_by(["form", "tag"]).aggregate([("count_all", "sum")]).to_pandas()
        hashes = pa.concat_tables(pq.read_table(s, columns=["context"]) for s in shards)["context"]
        self.context = hashes.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()

    def pool(self, tag: str, *, purity: float, min_count: int, lower_case_only: bool) -> Pool:
        """Forms that occur `min_count` times, with `tag` in at least the share `purity`."""
        counts = self.counts
        total = counts.groupby("form")["count_all_sum"].sum()
        keep = total >= min_count
        if tag != "any":
            tagged = counts[counts["tag"] == tag].set_index("form")["count_all_sum"]
            keep &= tagged.reindex(total.index, fill_value=0) / total >= purity
        if lower_case_only and tag != "PROPN":
            keep &= total.index == total.index.str.lower()
        words = pa.array(total.index[keep].tolist(), pa.string())
        found = [self._occurrences(i, words, tag) for i in range(len(self.shards))]
        numbers, places = (np.concatenate(column) for column in zip(*found, strict=True))
        places = places[np.argsort(numbers, kind="stable")]
        starts = np.concatenate([[0], np.bincount(numbers, minlength=len(words)).cumsum()])
        return Pool(
            words.to_pylist(), total[keep].to_numpy(), starts, places, self.context[places >> 32]
        )

    def _occurrences(self, shard: int, words: pa.Array, tag: str) -> tuple[np.ndarray, np.ndarray]:
        table = pq.read_table(self.shards[shard], columns=["forms", "tags", "ends"])
        number = pc.index_in(pc.list_flatten(table["forms"]), words).fill_null(-1).to_numpy()
        sentence = pc.list_parent_indices(table["forms"]).to_numpy() + self.first_sentence[shard]
        keep = (number >= 0) & (self.context[sentence] >= 0)
        if tag != "any":
            keep &= pc.equal(pc.list_flatten(table["tags"]), tag).fill_null(False).to_numpy()
        ends = pc.list_flatten(table["ends"]).to_numpy()
        return number[keep], sentence[keep] << 32 | ends[keep]

    def texts(self, places: np.ndarray) -> list[str]:
        """Each occurrence with the three sentences before it, cut right after the word."""
        sentences, ends = places >> 32, places & 0xFFFFFFFF
        shards = np.searchsorted(self.first_sentence, sentences, side="right") - 1
        texts = [""] * len(places)
        for shard in np.unique(shards):
            column = pq.read_table(self.shards[shard], columns=["text"])["text"].to_pylist()
            for i in np.flatnonzero(shards == shard):
                row = sentences[i] - self.first_sentence[shard]
                texts[i] = "".join(column[row - CONTEXT_SENTENCES : row]) + column[row][: ends[i]]
        return texts


def _count_words(shard: Path) -> pa.Table:
    table = pq.read_table(shard, columns=["forms", "tags"])
    tags = pc.list_flatten(table["tags"]).fill_null("_")
    words = pa.table({"form": pc.list_flatten(table["forms"]), "tag": tags})
    return words.group_by(["form", "tag"], use_threads=False).aggregate([([], "count_all")])

"""A study's designs on one corpus: which sets of conditions there are, and their samples."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

from ..db.files import digest
from ..geometry.arguments import MAX_POINTS
from .corpus import Pool, TaggedCorpus
from .documents import content_key
from .levels import classes_of, quotas
from .sampling import (
    Condition,
    Partition,
    Shortfall,
    Word,
    draw_naive,
    draw_partition,
    draw_vocabulary,
)
from .sources import describe, rows
from .study import Corpus, Dimension
from .tagging import find_tagger, tag_corpus, tags_key

_LAST_WORD = regex.compile(r"(\w+|\S)$")


@dataclass(frozen=True)
class Draw:
    """One partition of one set of conditions. The fields are columns of the store's `parts`."""

    design: str
    word_class: str
    total: int
    vocabulary_seed: int | None
    partition_id: int


@dataclass(frozen=True)
class Samples:
    texts: list[str]
    conditions: list[Condition]
    overlaps: list[float | None]
    """For each condition, the share of its samples that the next partition also draws."""


class DrawnDesign:
    """Conditions drawn from a tagged corpus. It is tagged and read only when samples are needed."""

    def __init__(
        self, section: Dimension, corpus: Corpus, seed: int, data_dir: Path, tags_dir: Path
    ) -> None:
        self.section, self.corpus, self.seed, self.data_dir = section, corpus, seed, data_dir
        self.tagger = find_tagger(corpus, data_dir)
        self.folder = tags_dir / tags_key(content_key(corpus, data_dir), self.tagger)
        german = Path(corpus.tagger).name.startswith("de_")
        given = corpus.lower_case_only
        self.lower_case_only = not german if given is None else given
        self.data_key = digest(self.folder.name, corpus.min_count, self.lower_case_only)
        self.source = (
            f"{describe(corpus, data_dir)}; tags: {self.tagger.name}; "
            f"min_count: {corpus.min_count}; lower_case_only: {str(self.lower_case_only).lower()}"
        )
        self._pools: dict[str, Pool] = {}
        self._vocabularies: dict[tuple[str, int | None], list[Word]] = {}

    def draws(self) -> list[Draw]:
        section = self.section
        balanced = "levels" if section.design == "levels" else "matched"
        sets = [(balanced, seed) for seed in section.vocabulary_seeds]
        return [
            Draw(design, word_class, section.total, seed, partition)
            for word_class in section.word_classes
            for design, seed in [("naive", None)] * (section.design == "comparison") + sets
            for partition in range(section.partitions)
        ]

    def check(self) -> None:
        """Refuse a design that the corpus cannot fill, with the largest that it can."""
        if not (self.tagged.context >= 0).any():
            raise ValueError(
                f"{self.corpus.domain} gives no samples: a sample needs three sentences before it "
                "in its document, and no document (a file, or a row of a table) is that long. "
                'Join the texts into documents, or measure them as they are with design = "groups".'
            )
        try:
            self._draw_all(self.section.total, self.section.levels_at(self.section.total))
        except Shortfall as shortfall:
            sizes = ", ".join(f"{len(pool.words):,} {tag}" for tag, pool in self._pools.items())
            raise ValueError(
                f"{self.corpus.domain} cannot fill this design: {shortfall}. {self._largest()} "
                f"Its pool has {sizes} words at min_count = {self.corpus.min_count} and "
                f"lower_case_only = {str(self.lower_case_only).lower()}."
            ) from None

    def samples(self, draw: Draw) -> Samples:
        this, following = (self._partition(draw, draw.partition_id + i) for i in (0, 1))
        overlaps: list[float | None] = [
            float(np.isin(this.places[ours.samples], following.places[theirs.samples]).mean())
            for ours, theirs in zip(this.conditions, following.conditions, strict=True)
        ]
        return Samples(self.tagged.texts(this.places), this.conditions, overlaps)

    @cached_property
    def tagged(self) -> TaggedCorpus:
        return TaggedCorpus(tag_corpus(self.corpus, self.data_dir, self.tagger, self.folder))

    def pool(self, tag: str) -> Pool:
        if tag not in self._pools:
            self._pools[tag] = self.tagged.pool(
                tag,
                purity=self.section.purity,
                min_count=self.corpus.min_count,
                lower_case_only=self.lower_case_only,
            )
        return self._pools[tag]

    def _rng(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng(int(digest(self.seed, *purpose), 16))

    def _partition(self, draw: Draw, number: int) -> Partition:
        rng = self._rng(draw.design, draw.word_class, draw.vocabulary_seed, number)
        if draw.design == "naive":
            return draw_naive(self.pool(draw.word_class), draw.total, rng)
        if not self._vocabularies:
            self.check()
        vocabulary = self._vocabularies[draw.word_class, draw.vocabulary_seed]
        return draw_partition(vocabulary, len(self.section.levels_at(draw.total)), rng)

    def _draw_all(self, total: int, levels: list[int]) -> None:
        vocabularies = {}
        for word_class in self.section.word_classes:
            pools = {tag: self.pool(tag) for tag in classes_of(word_class)}
            shares, sizes = quotas(word_class, total, levels), [total // n for n in levels]
            for seed in self.section.vocabulary_seeds:
                rng = self._rng("vocabulary", word_class, seed)
                vocabularies[word_class, seed] = draw_vocabulary(pools, shares, sizes, rng)
            if self.section.design == "comparison":
                draw_naive(pools[word_class], total, self._rng())
        self._vocabularies = vocabularies

    def _largest(self) -> str:
        """The largest designs that fill: with every level, and without the lowest ones."""
        section, offers, best = self.section, [], 3
        if section.design == "comparison":
            most = section.matched_words
            if words := self._most(0, most - 1, lambda n: (section.total, [n])):
                offers.append(f"total = {section.total} with matched_words = {words}")
            if total := self._most(max(best, most - 1), section.total, lambda t: (t, [most])):
                offers.append(f"total = {total} with matched_words = {most}")
        for skipped in range(3 if section.design == "levels" else 0):

            def design(total: int, skipped: int = skipped) -> tuple[int, list[int]]:
                return total, [n for n in section.levels_at(total)[skipped:] if n <= total]

            if (total := self._most(best, section.total, design)) and design(total)[1]:
                offers.append(f"total = {total} with levels = {design(total)[1]}")
                best = total
        self._vocabularies = {}
        if not offers:
            return "It can fill no smaller one with these levels either."
        return f"The largest that it can fill is {', or '.join(offers)}."

    def _most(
        self, above: int, most: int, design: Callable[[int], tuple[int, list[int]]]
    ) -> int | None:
        """By bisection, the largest number whose total and levels the corpus fills."""

        def fails(number: int) -> bool:
            total, levels = design(number)
            try:
                if levels:
                    self._draw_all(total, levels)
            except Shortfall:
                return True
            return False

        numbers = range(above + 1, most + 1)
        filled = bisect_left(numbers, True, key=fails)
        return numbers[filled - 1] if filled else None


class GroupDesign:
    """The user's own texts, as they are: one condition for each group."""

    def __init__(self, corpus: Corpus, data_dir: Path) -> None:
        self.corpus, self.source = corpus, describe(corpus, data_dir)
        self.groups: dict[str, list[str]] = defaultdict(list)
        table = rows(corpus, data_dir, [corpus.column, corpus.group_column])
        for number, (text, group) in enumerate(table, start=1):
            if not text.strip() or not group.strip():
                raise ValueError(f"{corpus.domain}: row {number} has no text or no group.")
            texts = self.groups[group.strip()]
            texts.append(text.rstrip())
            if len(texts) > MAX_POINTS:
                raise ValueError(f"{corpus.domain}: a group may hold at most {MAX_POINTS:,} texts.")
        if not self.groups:
            raise ValueError(f"{corpus.domain}: the table holds no texts.")
        self.data_key = digest(self.groups)

    def draws(self) -> list[Draw]:
        return [Draw("groups", group, len(texts), None, 0) for group, texts in self.groups.items()]

    def check(self) -> None:
        """Reading the texts has checked them."""

    def samples(self, draw: Draw) -> Samples:
        texts = self.groups[draw.word_class]
        # The state is taken at the very end, so a final full stop is what the texts share.
        words = [_LAST_WORD.findall(text[-100:])[-1] for text in texts]
        return Samples(texts, [Condition(np.arange(len(texts)), words)], [None])


Design = DrawnDesign | GroupDesign

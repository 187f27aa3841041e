"""Drawing words and their occurrences for nested conditions.

A smaller vocabulary lies inside the next larger one, and a word's smaller sample inside its
larger one, so a sample belongs to a run of levels. That run is kept as a bit mask. Two samples
may share a context only if their masks do not meet.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .corpus import Pool


class Shortfall(ValueError):
    """The corpus cannot fill a condition."""


@dataclass(frozen=True)
class Condition:
    samples: np.ndarray
    """Each sample's position among the partition's samples."""
    words: list[str]
    """Each sample's word."""
    median_frequency: float | None = None


@dataclass(frozen=True)
class Partition:
    places: np.ndarray
    """Where in the corpus each distinct sample is."""
    conditions: list[Condition]


@dataclass(frozen=True)
class Word:
    pool: Pool
    number: int
    masks: np.ndarray
    """The levels that each of its samples belongs to, from the most levels to the fewest."""
    witness: np.ndarray
    """Occurrences that fill those samples, and show that the vocabulary can be filled."""


def draw_vocabulary(
    pools: Mapping[str, Pool],
    quotas: Mapping[str, Sequence[int]],
    sizes: Sequence[int],
    rng: np.random.Generator,
) -> list[Word]:
    """Words at random among those with enough occurrences, from the smallest level upward.

    Level i has quotas[tag][i] words of each class, and sizes[i] samples of each word.
    """
    taken = _no_contexts_taken(list(pools.values()))
    vocabulary: list[Word] = []
    chosen: dict[str, set[int]] = {tag: set() for tag in pools}
    for level, m in enumerate(sizes):
        for tag, pool in pools.items():
            quota, have = quotas[tag], chosen[tag]
            for number in rng.permutation(np.flatnonzero(np.diff(pool.starts) >= m)).tolist():
                if len(have) >= quota[level]:
                    break
                if number in have:
                    continue
                masks = np.zeros(m, np.int64)
                for other, size in enumerate(sizes):
                    masks[:size] |= (len(have) < quota[other]) << other
                if (witness := _fill(pool, number, masks, taken, rng)) is not None:
                    have.add(number)
                    vocabulary.append(Word(pool, number, masks, witness))
            if len(have) < quota[level]:
                raise Shortfall(
                    f"n = {sum(q[level] for q in quotas.values()):,} needs {m:,} samples of each "
                    f"word, which {len(have):,} of the {quota[level]:,} {tag} words can supply"
                )
    return vocabulary


def draw_partition(vocabulary: Sequence[Word], levels: int, rng: np.random.Generator) -> Partition:
    """A fresh draw of every word's occurrences.

    Words are redrawn one at a time, starting from the witnesses. The contexts that a word gives
    up are free for it to take again, so the draw cannot fail.
    """
    taken = _no_contexts_taken([word.pool for word in vocabulary])
    for word in vocabulary:
        taken[word.pool.contexts[word.witness]] |= word.masks
    drawn = [word.witness for word in vocabulary]
    for i in rng.permutation(len(vocabulary)).tolist():
        word = vocabulary[i]
        taken[word.pool.contexts[word.witness]] &= ~word.masks
        picked = _fill(word.pool, word.number, word.masks, taken, rng)
        assert picked is not None
        drawn[i] = picked
    places = [word.pool.places[picked] for word, picked in zip(vocabulary, drawn, strict=True)]
    masks = np.concatenate([word.masks for word in vocabulary])
    owner = np.repeat(np.arange(len(vocabulary)), [len(word.masks) for word in vocabulary])
    forms = [word.pool.words[word.number] for word in vocabulary]
    frequencies = np.array([word.pool.frequencies[word.number] for word in vocabulary])
    members = (np.flatnonzero(masks >> level & 1) for level in range(levels))
    return Partition(
        np.concatenate(places), [_condition(m, owner[m], forms, frequencies) for m in members]
    )


def draw_naive(pool: Pool, total: int, rng: np.random.Generator) -> Partition:
    """Occurrences at random, so that words come at their natural frequencies."""
    picked = _one_per_context(pool, rng.permutation(len(pool.places)))[:total]
    if len(picked) < total:
        raise Shortfall(
            f"the naive condition needs {total:,} samples, and the corpus supplies {len(picked):,}"
        )
    owner = np.searchsorted(pool.starts, picked, side="right") - 1
    condition = _condition(np.arange(total), owner, pool.words, pool.frequencies)
    return Partition(pool.places[picked], [condition])


def _condition(
    samples: np.ndarray, owner: np.ndarray, forms: Sequence[str], frequencies: np.ndarray
) -> Condition:
    median = float(np.median(frequencies[np.unique(owner)]))
    return Condition(samples, [forms[int(i)] for i in owner], median)


def _no_contexts_taken(pools: Sequence[Pool]) -> np.ndarray:
    """For each context, the levels that have a sample from it."""
    distinct = {id(pool): pool for pool in pools}.values()
    return np.zeros(max(pool.contexts.max(initial=0) for pool in distinct) + 1, np.int64)


def _one_per_context(pool: Pool, occurrences: np.ndarray) -> np.ndarray:
    _, first = np.unique(pool.contexts[occurrences], return_index=True)
    return occurrences[np.sort(first)]


def _fill(
    pool: Pool, number: int, masks: np.ndarray, taken: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """A random free occurrence of a word for each mask, marked as taken. None if there are too few.

    Each mask lies inside the one before it, so taking them in order finds a way if there is one.
    """
    start, stop = pool.starts[number : number + 2]
    left = _one_per_context(pool, start + rng.permutation(stop - start))
    found = []
    for mask, same in groupby(masks.tolist()):
        count = len(list(same))
        free = np.flatnonzero(taken[pool.contexts[left]] & mask == 0)[:count]
        if len(free) < count:
            return None
        found.append(left[free])
        left = np.delete(left, free)
    picked = np.concatenate(found)
    taken[pool.contexts[picked]] |= masks
    return picked

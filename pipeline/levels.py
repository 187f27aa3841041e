"""The levels of lexical diversity, and how many words of each class a level has."""

from collections.abc import Sequence

MIXED_CLASSES = ("NOUN", "VERB", "ADJ", "PROPN", "ADV")


def default_levels(total: int) -> list[int]:
    """n = 1 and floor(N / 2^j) for j = 0 to 9, raised by one where m would exceed 2^j."""
    levels = {1}
    for j in range(10):
        if n := total >> j:
            levels.add(n + (total // n > 2**j))
    return sorted(levels)


def classes_of(word_class: str) -> tuple[str, ...]:
    return MIXED_CLASSES if word_class == "mixed" else (word_class,)


def quotas(word_class: str, total: int, levels: Sequence[int]) -> dict[str, list[int]]:
    """For each class, its number of words at each level.

    A mixed set shares them evenly among five classes, and among four from n = N/4 up, where
    corpora run out of adverbs.
    """
    classes = classes_of(word_class)

    def share(position: int, n: int) -> int:
        among = len(classes) - (word_class == "mixed" and 4 * n >= total)
        return n // among + (position < n % among) if position < among else 0

    return {tag: [share(position, n) for n in levels] for position, tag in enumerate(classes)}

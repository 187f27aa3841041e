"""Reading a set of prompts."""

from collections import Counter
from itertools import islice
from pathlib import Path

from . import builtin_texts
from .sources import rows
from .study import PromptSet

MAX_PROMPTS = 200_000


def read_prompts(source: PromptSet, data_dir: Path) -> dict[str, str]:
    """Each example's prompt, by the example's name."""
    if source.builtin is not None:
        prose = source.builtin == "python-prose"
        texts = builtin_texts.prose_paragraphs() if prose else builtin_texts.functions()
        table = ((text,) for text in texts)
    else:
        table = rows(source, data_dir, [source.column, *filter(None, [source.id_column])])
    found = list(islice(table, min(source.limit or MAX_PROMPTS + 1, MAX_PROMPTS + 1)))
    if not 0 < len(found) <= MAX_PROMPTS:
        raise ValueError(f"{source.domain}: a prompt set must hold 1 to {MAX_PROMPTS:,} prompts.")
    names = [row[1] if len(row) > 1 else str(number) for number, row in enumerate(found)]
    name, uses = Counter(names).most_common(1)[0]
    if uses > 1:
        raise ValueError(
            f"{source.domain}: {uses} prompts have {name!r} in {source.id_column}. Name a column "
            "of distinct ids, or leave id_column out."
        )
    texts = [row[0].rstrip() if source.strip else row[0] for row in found]
    return dict(zip(names, texts, strict=True))

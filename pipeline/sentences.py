"""Documents as sentences of tagged words: by spaCy, from CoNLL-U's gold tags, or untagged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

# Unlike re's, its \w takes in the marks with which scripts such as Devanagari write vowels.
import regex
lazy import conllu
lazy import spacy
lazy from conllu.exceptions import ParseException
lazy from thinc.api import NumpyOps, set_current_ops

from .tag_rules import universal_tags

# A line break ends a paragraph only after a full stop or before a blank line: text may be wrapped.
_PARAGRAPH_BREAK = re.compile(r"(?<=[.!?。\"”])[^\S\n]*\n\s*|\n[^\S\n]*\n\s*")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")
_UNTAGGED_WORD = regex.compile(r"(?<![\w'’-])\w+(?![\w'’-])")
_ALPHABETIC = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_LONGEST_PARAGRAPH = 20_000
_MOST_STRINGS = 500_000


@dataclass(frozen=True)
class Sentence:
    text: str
    """With the white space after it, so that a document's sentences join into the document."""
    words: list[tuple[str, str, int]]
    """Each alphabetic word's form, its universal tag, and where in `text` it ends."""


def is_alphabetic(form: str) -> bool:
    return form.isalpha() or (not form.isascii() and bool(_ALPHABETIC.fullmatch(form)))


def _pieces(text: str, breaks: re.Pattern[str]) -> Iterator[str]:
    cuts = sorted({0, len(text), *(match.end() for match in breaks.finditer(text))})
    return (text[start:end] for start, end in pairwise(cuts))


def _paragraphs(document: str) -> Iterator[str]:
    for paragraph in _pieces(document.strip(), _PARAGRAPH_BREAK):
        while len(paragraph) > _LONGEST_PARAGRAPH:
            head = paragraph[:_LONGEST_PARAGRAPH]
            cut = head.rfind(". ") + 2 if ". " in head else head.rfind(" ") + 1 or len(head)
            yield paragraph[:cut]
            paragraph = paragraph[cut:]
        yield paragraph


def untagged(documents: list[str]) -> list[list[Sentence]]:
    def sentence(text: str) -> Sentence:
        found = _UNTAGGED_WORD.finditer(text)
        return Sentence(text, [(w[0], "X", w.end()) for w in found if is_alphabetic(w[0])])

    return [
        [sentence(s) for p in _paragraphs(document) for s in _pieces(p, _SENTENCE_BREAK)]
        for document in documents
    ]


def gold_tagged(documents: list[str]) -> list[list[Sentence]]:
    def parse(lines: str) -> list[Sentence]:
        try:
            return [_gold(tokens) for tokens in conllu.parse(lines) if tokens]
        except (ParseException, KeyError) as error:
            raise ValueError(
                f"The sentence that begins {lines[:80]!r} is not CoNLL-U with ten columns: {error}"
            ) from error

    blank_line = re.compile(r"\n\s*\n")
    return [[s for lines in blank_line.split(d) for s in parse(lines)] for d in documents]


def _gold(tokens: Any) -> Sentence:
    numbered = {token["id"]: token for token in tokens}
    text, words, covered = "", [], 0
    for token in tokens:
        number = token["id"]
        if isinstance(number, tuple) and number[1] == "-":
            inside, covered = [numbered[i] for i in range(number[0], number[2] + 1)], number[2]
        elif isinstance(number, int) and number > covered:
            inside = [token]
        else:
            continue
        # "don't" shows its words "do" and "n't", but German "im" shows neither "in" nor "dem".
        if "".join(word["form"] for word in inside) == token["form"]:
            end = len(text)
            for word in inside:
                end += len(word["form"])
                if is_alphabetic(word["form"]):
                    words.append((word["form"], word["upos"], end))
        joined = (token["misc"] or {}).get("SpaceAfter") == "No"
        text += token["form"] + ("" if joined else " ")
    return Sentence(text, words)


def spacy_tagged(tagger: str, documents: list[str]) -> list[list[Sentence]]:
    nlp, tags_of = _load_tagger(tagger)
    tagged: list[list[Sentence]] = [[] for _ in documents]
    paragraphs = [(p, i) for i, document in enumerate(documents) for p in _paragraphs(document)]
    parsed = nlp.pipe((paragraph.rstrip() for paragraph, _ in paragraphs), batch_size=16)
    for (paragraph, i), doc in zip(paragraphs, parsed, strict=True):
        spans, tags = list(doc.sents), tags_of(doc)
        ends = [span.start_char for span in spans[1:]] + [len(paragraph)]
        for span, end in zip(spans, ends, strict=False):
            start = span.start_char
            words = [
                (form, tags[token.i], token.idx + len(form) - start)
                for token in span
                if is_alphabetic(form := token.text)
            ]
            tagged[i].append(Sentence(paragraph[start:end], words))
    if len(nlp.vocab.strings) > _MOST_STRINGS:
        # spaCy keeps every string that it has seen.
        _load_tagger.cache_clear()
    return tagged


@cache
def _load_tagger(tagger: str) -> tuple[Any, Callable[[Any], list[str]]]:
    """The parts of a spaCy model that decide tags and sentence boundaries."""
    # NumPy's matrix products are several times faster than thinc's own.
    set_current_ops(NumpyOps(use_blis=False))
    nlp: Any = spacy.load(tagger, exclude=["parser", "ner", "lemmatizer"])
    if not nlp("A word.").has_annotation("POS"):
        raise ValueError(f"The spaCy model {tagger} gives no part-of-speech tags. Choose another.")
    tags_of = universal_tags(nlp)
    if "senter" in nlp.component_names:
        nlp.enable_pipe("senter")
    elif "sentencizer" not in nlp.pipe_names:
        nlp.add_pipe("sentencizer")
    return nlp, tags_of

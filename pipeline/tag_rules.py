"""spaCy's rules from fine tags to universal ones, which would take as long as its network."""

from collections.abc import Callable
from typing import Any

lazy from spacy.tokens import Doc

_OF_THE_WORD = {"ORTH", "TEXT", "LOWER", "IS_SPACE", "TAG", "POS"}


def universal_tags(nlp: Any) -> Callable[[Any], list[str]]:
    """A function from `nlp`'s documents to their tokens' universal tags.

    Where the rules come last and look at one word alone, it takes them over from `nlp`, and
    applies them once to each combination of a word and its tags.
    """
    ruler = nlp.get_pipe("attribute_ruler") if nlp.pipe_names[-1:] == ["attribute_ruler"] else None
    if ruler is None or not all(map(_sees_one_word, ruler.patterns)):
        return lambda doc: [token.pos_ for token in doc]
    nlp.disable_pipe("attribute_ruler")
    known: dict[tuple[int, ...], str] = {}

    def tags(doc: Any) -> list[str]:
        keys = list(map(tuple, doc.to_array(["ORTH", "TAG", "POS"]).tolist()))
        if new := {key: doc[i] for i, key in enumerate(keys) if key not in known}:
            words, fine, coarse = zip(
                *((t.text, t.tag_, t.pos_) for t in new.values()), strict=True
            )
            ruled = ruler(Doc(doc.vocab, list(words), tags=list(fine), pos=list(coarse)))
            known.update(zip(new, (token.pos_ for token in ruled), strict=True))
        return [known[key] for key in keys]

    return tags


def _sees_one_word(rule: dict[str, Any]) -> bool:
    """Whether a rule's effect on universal tags depends on nothing but a word and its tags."""
    return "POS" not in map(str.upper, rule["attrs"]) or all(
        any(map(_needs_parser, pattern)) or (len(pattern) == 1 and {*pattern[0]} <= _OF_THE_WORD)
        for pattern in rule["patterns"]
    )


def _needs_parser(token: dict[str, Any]) -> bool:
    """Whether a token's pattern cannot match here, where every DEP is empty."""
    dep = "" if "OP" in token else token.get("DEP", "")
    if isinstance(dep, dict):
        return "" in dep.get("NOT_IN", []) or "" not in dep.get("IN", [""])
    return bool(dep)

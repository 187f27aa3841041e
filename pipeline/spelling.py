"""The message for a name that is not among the valid ones."""

from collections.abc import Iterable
from difflib import get_close_matches


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    valid = list(valid)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, valid, n=1))
    return f"there is no {what} {name!r}.{guess} Choose from: {', '.join(valid)}."

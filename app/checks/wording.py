"""Regimes and ranges in plain words."""

from ...geometry.ranges import Ranges
from ...geometry.regimes import RegimeShares

ALL_DISTINCT = "Every label occurs once. Check that these are words, with a row for each sample."
MEANINGS = {
    "local": "ID measures how one word varies across contexts",
    "transition": "ID is an artefact there, as neighbourhoods straddle the edge of a word's cloud",
    "global": "ID measures how words lie relative to each other",
    "mixed": "ID blends variation within words with the arrangement between them",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def ranges_text(symbol: str, ranges: Ranges) -> str:
    """Such as "k = 2 to 63 (local) or k = 127 to 9,999 (global)". Empty without a range."""
    return " or ".join(
        f"{symbol} = {span[0]:,}{f' to {span[1]:,}' * (span[1] > span[0])} ({name})"
        for name, span in ranges.items()
        if span
    )


def shares_text(found: RegimeShares) -> str:
    """Such as "local" or "mixed (70% local, 30% global)"."""
    if found.name != "mixed":
        return "in the transition" if found.name == "transition" else found.name
    parts = (f"{percent(share)} {name}" for name, share in found.shares.items() if share)
    return f"mixed ({', '.join(parts)})"


def percent(share: float) -> str:
    """A share that is rounded neither to none nor to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")

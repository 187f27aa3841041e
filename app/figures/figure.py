"""A chart or a table, with the words that go with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import altair as alt
import pandas as pd

from ..charts.rendering import specification


@dataclass(frozen=True, eq=False)
class Figure:
    """All its text is plain text, and may hold users' words."""

    title: str
    subject: str
    """The slice that it shows."""
    data: pd.DataFrame
    """What downloads as CSV."""
    chart: alt.LayerChart | None = None
    columns: Sequence[str] = ()
    """Those of `data` to show as a table."""
    notes: Sequence[str] = ()
    warning: str | None = None
    """Why the numbers may not mean what they seem to."""

    @property
    def file_name(self) -> str:
        return slug(f"{self.title} {self.subject}")[:140]

    @property
    def caption(self) -> list[str]:
        """What a saved image says under its title."""
        return [self.subject, *filter(None, [self.warning]), *self.notes]

    @cached_property
    def specification(self) -> dict[str, Any]:
        return specification(self.chart) if self.chart else {}


def slug(words: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", words.lower().replace("δ", "delta")))

"""The store that all visitors share, and what has been computed from it."""

from collections.abc import Callable
from pathlib import Path
from typing import Concatenate

import streamlit as st

from ...db.locations import readable_store
from ...db.memo import RememberingStore
from ...db.store import Store
from ..commands.sharing import named_store


def store() -> RememberingStore:
    return _open(str(readable_store(named_store()).absolute()))


def ask[**P, T](
    function: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """`function(store, ...)`, computed once for each publication. Do not change the result."""
    opened = store()
    return opened.remember(
        (function, repr((args, kwargs))), lambda: function(opened, *args, **kwargs)
    )


@st.cache_resource(show_spinner=False, max_entries=4)
def _open(path: str) -> RememberingStore:
    return RememberingStore(Path(path))

"""A visitor's files. They and their results stay in that visitor's session, in memory."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from ...db.inputs import UPLOAD_LIMITS, Upload
from . import cards

MAX_FILES = 20
_MEGABYTES = UPLOAD_LIMITS.bytes // 10**6

# Uploads are worked on one at a time, so that visitors cannot add up their peaks of memory.
_WORKING = threading.Lock()


def files(label: str, key: str, limits: str, *, several: bool = False) -> list[Upload]:
    """An upload control, with its limits stated below it."""
    given: Any = st.file_uploader(
        label, accept_multiple_files=several, key=f"upload-{key}", max_upload_size=_MEGABYTES
    )
    cards.say(f"Up to {_MEGABYTES} MB and {limits}. Files stay in your session.")
    given = given if several else [given] if given else []
    if len(given) > MAX_FILES or sum(file.size for file in given) > UPLOAD_LIMITS.bytes:
        raise ValueError(
            f"The limit is {MAX_FILES} files and {_MEGABYTES} MB in all. {UPLOAD_LIMITS.advice}"
        )
    return [Upload(file.name, file.getvalue()) for file in given]


def kept[T](name: str, uploads: Sequence[Upload], compute: Callable[[], T], *settings: Any) -> T:
    """The session's latest result of this name, computed again if its inputs have changed."""
    key = [(upload.name, hash(upload.data)) for upload in uploads], settings
    results = st.session_state.setdefault("results", {})
    if name not in results or results[name][0] != key:
        results.pop(name, None)
        with st.spinner("Working"), _WORKING:
            results[name] = key, compute()
    return results[name][1]

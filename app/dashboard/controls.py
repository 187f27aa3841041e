"""Controls whose values live in the URL and outlast a change of page.

Each key has a history of the values that the visitor chose, or that a URL held. A control takes
the latest that it can offer, else its default. So `domain` can be Wikipedia on one page and
HumanEval on the next, and a stale or nonsense value is passed over.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

_HISTORY = 12
_MAX_NUMBER = 10**12


def read_url() -> None:
    """Start a run: take in a URL that was opened, followed or gone back to."""
    state, url = st.session_state, _url()
    state.setdefault("history", {})
    # After a click on a control, the URL that the browser sent is the older of the two.
    if not state.pop("clicked", False) and url != state.get("shown"):
        for key, values in url.items():
            _prefer(key, values)
    state["shown"] = {}


def write_url() -> None:
    """End a run: put the value of every control of this page into the URL."""
    if st.session_state["shown"] != _url():
        st.query_params.from_dict(st.session_state["shown"])


def menu[T](
    label: str,
    key: str,
    options: Iterable[T],
    default: T | None = None,
    *,
    name: Callable[[T], str] = str,
    width: int = 170,
    always: bool = False,
    help: str | None = None,
) -> T:
    """A drop-down list, whose options may be users' text. One option needs no control."""
    offered = list(dict.fromkeys(options))
    value = _one(key, offered, default)
    if len(offered) > 1 or always:
        look = {"format_func": name, "width": width, "help": help}
        st.selectbox(label, offered, offered.index(value), **look, **_bound(key, offered, value))
    return value


def switch[T](
    label: str,
    key: str,
    options: Iterable[T],
    default: T | None = None,
    *,
    name: Callable[[T], str] = str,
    help: str | None = None,
) -> T:
    """A row of buttons. Their names are read as Markdown, so they must not be users' text."""
    offered = list(dict.fromkeys(options))
    value = _one(key, offered, default)
    if len(offered) > 1:
        look = {"format_func": name, "help": help, "required": True, "wrap": True, "size": "large"}
        st.segmented_control(label, offered, default=value, **look, **_bound(key, offered, value))
    return value


def views(names: dict[str, str]) -> str:
    """The tabs of a page. Only the one that is open is computed."""
    value = _one("view", list(names), None)
    look = {"format_func": names.get, "label_visibility": "collapsed", "wrap": True}
    bound = _bound("view", list(names), value)
    st.pills("View", list(names), default=value, required=True, **look, **bound)
    return value


def several[T](
    label: str,
    key: str,
    options: Iterable[T],
    default: Sequence[T],
    *,
    most: int,
    width: int,
    name: Callable[[T], str] = str,
) -> list[T]:
    """A list to pick from. With nothing picked, the default is shown."""
    offered = list(dict.fromkeys(options))
    picks = ([each for each in offered if str(each) in past] for past in _history(key))
    value = (next(filter(None, picks), None) or list(default))[:most]
    st.session_state["shown"][key] = [str(each) for each in value]
    look = {"max_selections": most, "width": width, "select_all": False, "wrap": True}
    st.multiselect(label, offered, value, name, **look, **_bound(key, offered, value))
    return value


def number(label: str, key: str, default: int, *, least: int = 1, help: str | None = None) -> int:
    texts = (past[-1] for past in _history(key) if past[-1].isdecimal() and len(past[-1]) < 14)
    value = next((int(text) for text in texts if least <= int(text) <= _MAX_NUMBER), default)
    st.session_state["shown"][key] = [str(value)]
    st.number_input(
        label, least, _MAX_NUMBER, value, width=170, help=help, **_bound(key, [], value)
    )
    return value


def _url() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _history(key: str) -> list[list[str]]:
    return st.session_state["history"].get(key, [])


def _prefer(key: str, values: list[str]) -> None:
    if values:
        earlier = [past for past in _history(key) if past != values]
        st.session_state["history"][key] = [values, *earlier][:_HISTORY]


def _one[T](key: str, options: list[T], default: T | None) -> T:
    by_text = {str(option): option for option in options}
    wanted = [*(past[-1] for past in _history(key)), *([] if default is None else [str(default)])]
    value = next((by_text[text] for text in wanted if text in by_text), options[0])
    if value is not None:
        st.session_state["shown"][key] = [str(value)]
    return value


def _bound(key: str, options: list[Any], value: Any) -> dict[str, Any]:
    """The arguments that tie a widget to its key. With other options, it is another widget."""
    widget = f"{key}-{hash(tuple(options)) % 10**9}"
    if st.session_state.get(widget, value) != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": _clicked, "args": (key, widget)}


def _clicked(key: str, widget: str) -> None:
    value = st.session_state[widget]
    st.session_state["clicked"] = True
    if value == []:
        st.session_state["history"].pop(key, None)
    _prefer(key, [str(each) for each in (value if isinstance(value, list) else [value])])

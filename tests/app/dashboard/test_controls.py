"""The URL holds the view, and choices outlast a change of page."""

from itertools import cycle

import pytest
from visits import EVERY_VIEW


def subjects(seen):
    return [(figure.title, figure.subject) for figure in seen.figures]


def test_the_url_restores_the_view_in_a_new_session(visit):
    seen = visit("transition").choose("Model", "toy/large").choose("Estimator", "mle")
    seen.choose("Layers", [2, 5, 6]).choose("Against", "words")
    before, url = subjects(seen), seen.url
    assert [title for title, _ in before] == ["Layer 2", "Layer 5", "Layer 6"]
    again = visit("transition", **url)
    assert subjects(again) == before
    assert again.url == url
    assert again.figures[0].specification["layer"][-1]["encoding"]["x"]["field"] == "n"


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW[1:-2])
def test_a_nonsense_url_gives_the_default_view(visit, page, view):
    default = visit(page, view=view)
    expected, url = subjects(default), default.url
    junk = dict(zip([*url, "other"], cycle(["-1", "²", "9" * 5000, ["'; --", ""]]), strict=False))
    seen = visit(page, **junk | {"view": view})
    assert (subjects(seen), seen.url) == (expected, url)


def test_choices_survive_pages_that_cannot_offer_them(visit):
    seen = visit("hyperbolicity").choose("Model", "other/small").choose("Domain", "MATH500")
    seen.go("dimension").choose("Scale, k", 8)
    assert (seen.url["model"], seen.url["domain"]) == ("toy/small", "Wikipedia")
    seen.go("hyperbolicity")
    assert (seen.url["model"], seen.url["domain"]) == ("other/small", "MATH500")
    assert seen.go("dimension").url["k"] == "8"


def test_controls_offer_only_what_exists(visit):
    seen = visit("dimension")
    assert seen.control("Study").options == ["levels", "mixed", "classes", "groups"]
    seen.choose("Study", "classes").choose("Model", "toy/large")
    assert seen.url["study"] == "levels"
    assert "Study" not in [each.label for each in seen.app.selectbox]


def test_emptying_a_list_shows_its_default(visit):
    seen = visit("transition", layers="4").choose("Layers", [])
    assert seen.url["layers"] == ["1", "2"]

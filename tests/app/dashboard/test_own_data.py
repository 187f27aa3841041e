"""The page that checks a visitor's own data."""

import io

import numpy as np
import pytest
from visits import MARKUP

from layeratlas.app.dashboard import uploads
from layeratlas.geometry import intrinsic_dimension


def text_file(name, lines):
    return name, "\n".join(lines).encode(), "text/plain"


def array_file(array):
    np.save(buffer := io.BytesIO(), array)
    return "states.npy", buffer.getvalue(), "application/octet-stream"


@pytest.mark.parametrize(("k", "regime"), [(63, "local"), (64, "transition"), (127, "global")])
def test_a_design_gets_its_regime(visit, k, regime):
    seen = visit("your-data", samples="640", words="10").choose("Neighbours", k)
    assert f"is in the {regime} regime" in seen.text
    assert "Nearest measured condition" in seen.text
    assert seen.figures[0].data.set_index("k").loc[k, "regime"] == regime


def test_an_impossible_design_names_the_cause(visit):
    seen = visit("your-data", samples="10", words="20")
    assert "la-error" in seen.html and not seen.figures


def test_unequal_counts_are_mixed_and_stay_in_the_session(visit):
    labels = text_file("words.csv", ["word", *["null"] * 300, *(f"w{i}" for i in range(100))])
    seen = visit("your-data", view="labels").choose("Labels", [labels])
    assert "mixed (75% local, 25% global)" in seen.text
    assert seen.figures[0].data.set_index("k").loc[128, "local"] == 0.75
    assert not visit("your-data", **seen.url).figures


def test_groups_are_compared_and_matched(visit):
    rows = [f"a{i % 2},{MARKUP}" for i in range(400)] + [f"b{i % 40},nouns" for i in range(400)]
    seen = visit("your-data", view="labels")
    seen.choose("Labels", [text_file("both.csv", ["word,group", *rows])])
    assert "cannot be compared at k = 128" in seen.text
    assert MARKUP in seen.text and "<img" not in seen.html
    assert "can be compared at k = 8" in seen.choose("Neighbours", 8).text
    seen.choose("Match", True)
    assert seen.figures[-1].data["total"].tolist() == [20, 20]
    assert "Download 40 rows" in [each.label for each in seen.app.download_button]


@pytest.mark.parametrize("shape", [(300, 6), (3, 300, 6)])
def test_vectors_are_measured(visit, shape):
    states = np.random.default_rng(0).standard_normal(shape)
    seen = visit("your-data", view="vectors").choose("Vectors", array_file(states))
    assert "Without labels" in seen.text
    seen.choose("Their labels", text_file("words.txt", [f"w{i % 10}" for i in range(300)]))
    last = seen.figures[0].data.query("k == 16").iloc[-1]
    expected = intrinsic_dimension(states.reshape(-1, 300, 6)[-1], [16], ["gride"])
    assert (last["dimension"], last["regime"]) == (pytest.approx(expected["dimension"][0]), "local")
    assert all(figure.chart.to_dict() for figure in seen.figures if figure.chart)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((10_001, 2)), "over the limit of 10,000 points"),
        (np.full((9, 2), np.nan), "has NaN"),
        (np.array([[{}]]), "ickle"),
    ],
)
def test_bad_vectors_name_the_cause(visit, array, message):
    seen = visit("your-data", view="vectors").choose("Vectors", array_file(array))
    assert message in seen.text and not seen.figures


def test_too_many_files_are_refused(visit):
    files = [text_file(f"{number}.txt", "ab") for number in range(uploads.MAX_FILES + 1)]
    assert "The limit is 20 files" in visit("your-data", view="labels").choose("Labels", files).text

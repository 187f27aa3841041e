"""Every view on every kind of store, and the numbers that they show."""

import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pytest
import stores
from visits import EVERY_VIEW, MARKUP, VIEWS

from layeratlas.app.charts.rendering import image
from layeratlas.app.figures.overview import claims
from layeratlas.db.analysis import CLAIMS
from layeratlas.db.locations import SHIPPED_STORE
from layeratlas.db.store import Store

OTHER_CHOICES = {
    "model": ["toy/large", "my vectors"],
    "study": ["classes", "groups", "generation"],
    "estimator": ["twonn"],
    "n": ["1", "256"],
    "layer": ["0"],
    "tokens": ["no_sinks"],
    "distance": ["cosine"],
    "depth": ["embedding"],
    "y": ["log"],
    "measure": ["dimension", "same-word"],
}


@pytest.mark.parametrize("store", ["empty", "dimension", "hyperbolicity", "own", "shipped"])
def test_every_view_shows_figures_or_says_what_the_store_lacks(visit, store):
    if store == "shipped" and not (store := SHIPPED_STORE).exists():
        pytest.skip("there is no shipped atlas")
    for page, view in EVERY_VIEW[:-2]:
        seen = visit(page, store, view=view).unfold()
        assert seen.app.title[0].value.endswith("?")
        assert seen.figures or "This store" in seen.text, (page, view)
        for figure in seen.figures:
            assert figure.chart or figure.columns or "Missing" in " ".join(figure.notes)


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW[:-2])
def test_charts_are_valid_labelled_and_drawn(visit, page, view):
    seen = visit(page, view=view).unfold()
    charted = [figure for figure in seen.figures if figure.chart]
    assert charted
    assert page in ("overview", "your-data") or "Synthetic points" in seen.text
    for figure in charted:
        layers = figure.chart.to_dict(validate=True)["layer"]
        top = layers[-1]["encoding"]
        assert {tip["field"] for tip in top["tooltip"]} <= set(figure.chart.data.columns)
        drawn = image(figure.chart, figure.title, [figure.subject], "svg").decode()
        assert "role-mark" in drawn and "NaN" not in drawn
        assert all(top[axis]["title"] in drawn.replace("&gt;", ">") for axis in "xy")


@pytest.mark.parametrize(("page", "view"), EVERY_VIEW[1:-3])
def test_other_choices_show_figures_or_reasons(visit, page, view):
    seen = visit(page, view=view)
    for key in reversed([key for key in seen.url if key != "view"]):
        for value in OTHER_CHOICES.get(key, ()):
            seen.go(page, **seen.url | {key: value})
            assert seen.figures
            assert all(len(f.data) or "Missing" in " ".join(f.notes) for f in seen.figures)


def test_dimensions_are_means_within_one_series(visit, store_files):
    (figure,) = visit("dimension", model="toy/small", study="mixed", k="16").figures
    with duckdb.connect(store_files["full"], read_only=True) as connection:
        rows = connection.execute("""
            SELECT dimension FROM id_results
            WHERE study = 'mixed' AND estimator = 'gride' AND k = 16 AND n = 16 AND layer = 2
        """).fetchall()
    shown = figure.chart.data.query("n == 16 and layer == 2")
    assert len(rows) == 2
    assert shown["dimension"].item() == pytest.approx(np.mean(rows))
    assert shown["high"].item() == pytest.approx(np.mean(rows) + np.std(rows, ddof=1))
    bold = [layer["encoding"].get("strokeWidth") for layer in figure.specification["layer"]]
    assert next(filter(None, bold))["condition"]["test"]["oneOf"] == ["n = 16 · transition"]


def test_the_heat_maps_show_each_token_set_on_the_same_prompts(visit, store_files):
    figures = visit("compare", view="map", depth="middle").figures
    with duckdb.connect(store_files["full"], read_only=True) as connection:
        rows = connection.execute("""
            SELECT example, tokens, delta_rel FROM hyperbolicity
            WHERE study = 'prompts' AND layer = 3 AND model = 'toy/large' AND domain = 'MATH500'
        """).df()
    values = rows.pivot(index="example", columns="tokens", values="delta_rel")
    paired = values.dropna()
    assert len(paired) < values["all"].count()
    for figure, tokens in zip(figures, ("all", "no_sinks"), strict=True):
        cell = figure.chart.data.query("model == 'toy/large' and domain == 'MATH500'")
        assert cell["median"].item() == pytest.approx(paired[tokens].median())


def test_the_headline_is_the_dip_at_k_equal_m(visit):
    dip = visit("overview").figures[0].chart.data.query("k < 128")
    assert set(dip.loc[dip.groupby("k")["dimension"].idxmin(), "k_over_m"]) == {1}


def test_a_missing_value_shows_its_reason(visit):
    seen = visit("transition", layers="0")
    assert seen.figures[0].chart is None
    assert "Missing at layer 0: over 5% of the samples are duplicates" in seen.text


def test_comparing_across_regimes_says_so(visit):
    naive, matched = visit("words", view="classes", k="128").figures
    assert "different regimes" in naive.warning
    assert matched.warning is None


def test_a_span_with_few_prompts_says_so(visit):
    warning = visit("compare", view="generation").figures[0].warning
    assert "Of 6 prompts" in warning and "5 for small's prompt span" in warning


def test_every_claim_links_to_a_view_of_its_case(visit, store_files):
    table = claims(Store(store_files["full"]))
    assert len(visit("overview").app.get("page_link")) == len(CLAIMS)
    assert all(claim.view["view"] in VIEWS[claim.page] for claim in table.itertuples())
    mixed = table.set_index("key").loc["transition_mixed"]
    assert "mixed words" in visit(mixed["page"], **mixed["view"]).figures[0].subject


def test_names_are_shown_as_text(visit):
    shown = ""
    for page, view in EVERY_VIEW[:-2]:
        seen = visit(page, "marked", view=view).unfold()
        markdown = [each.value for each in [*seen.app.markdown, *seen.app.caption]]
        markdown += [option for each in seen.app.button_group for option in each.options]
        assert "<img" not in seen.html + " ".join(markdown)
        shown += seen.text
    assert MARKUP in shown


def test_a_publication_shows_up_while_serving(visit, store_files, tmp_path):
    path = shutil.copy(store_files["empty"], tmp_path / "growing.duckdb")
    seen = visit("hyperbolicity", path)
    assert not seen.figures
    stores.build(path, [stores.prompt_unit("new", stores.SMALL, "MATH500")])
    assert "study new" in seen.run().figures[0].subject


@pytest.mark.parametrize(("content", "message"), [(None, "no store at"), (b"x" * 9000, "damaged")])
def test_a_store_that_breaks_while_serving_is_reported(
    visit, store_files, tmp_path, content, message
):
    path = shutil.copy(store_files["own"], tmp_path / "breaking.duckdb")
    seen = visit("dimension", path)
    assert seen.figures
    path.unlink()
    if content:
        path.write_bytes(content)
    assert message in seen.run().text
    assert message in visit("overview", path).text
    assert "transition regime" in visit("your-data", path).text
    path.unlink(missing_ok=True)
    shutil.copy(store_files["own"], path)
    assert seen.run().figures


def test_the_dashboard_and_the_report_import_no_pipeline():
    code = (
        "import sys, layeratlas.app.dashboard.site, layeratlas.app.report.page;"
        "print({'layeratlas.pipeline', 'torch', 'transformers', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

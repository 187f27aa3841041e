"""`layeratlas report`, which shows the dashboard's figures from one file."""

import pytest
from given import dimensions, store_of
from typer.testing import CliRunner
from visits import MARKUP

from layeratlas.app.cli import cli
from layeratlas.app.report.sections import slices


def report(store, path):
    CliRunner().invoke(cli, ["report", "--db", str(store), "-o", str(path)], catch_exceptions=False)
    return path


@pytest.mark.parametrize("store", ["empty", "own"])
def test_a_store_without_studies_leaves_the_claims_untested(store_files, tmp_path, store):
    page = report(store_files[store], tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Not tested" in page and "✓ Holds" not in page


def test_a_study_without_gride_or_mle_has_its_curves(tmp_path):
    unit = dimensions(lambda n, k, layer: n + layer, estimators=["lpca"], scales=[None])
    [found] = [one for one in slices(store_of(tmp_path, unit)) if one.page == "dimension"]
    data = found.figures[0].data
    assert len(data) and (data["dimension"] == data["n"] + data["layer"]).all()


def test_it_never_replaces_a_store(store_files):
    with pytest.raises(ValueError, match=r"must end in \.html"):
        report(store_files["empty"], store_files["empty"])


def test_it_works_offline(store_files, tmp_path, tab):
    with tab(report(store_files["full"], tmp_path / "a.html").as_uri(), offline=True) as page:
        page.wait_for_selector("body[data-ready]")
        views = page.locator("[data-view]").all()
        assert len(views) > 10
        assert all(view.locator("g.role-mark path").count() for view in views)
        view = page.locator('[data-view="dimension/n"]')
        view.locator('select[name="Model"]').select_option("toy/large")
        view.locator('select[name="Scale, k"]').select_option("8")
        subject = view.locator(".la-subject").inner_text()
        assert "toy/large" in subject and "k = 8" in subject
        view.locator("g.mark-symbol.role-mark path").last.hover()
        assert "Intrinsic dimension" in page.locator("#vg-tooltip-element").inner_text()
        for kind, start in {"CSV": b"study,", "SVG": b"<svg", "PNG": b"\x89PNG"}.items():
            with page.expect_download() as download:
                view.get_by_text(kind, exact=True).click()
            saved = download.value.path().read_bytes()
            assert saved.startswith(start) and (kind != "SVG" or subject.encode() in saved)
        assert "large" in page.locator('[data-view="models/dimension"]').inner_text()


def test_names_are_shown_as_text(store_files, tmp_path, tab):
    with tab(report(store_files["marked"], tmp_path / "b.html").as_uri(), offline=True) as page:
        page.wait_for_selector("body[data-ready]")
        assert f"</script>{MARKUP}" in page.locator("#hyperbolicity").inner_text()
        assert page.locator("img").count() == 0

"""`layeratlas serve` in Chromium."""

import csv
import re
import socket
import subprocess
import sys

import pytest
from visits import EVERY_VIEW

MARKS = '[data-testid="stVegaLiteChart"] g.role-mark path'


@pytest.fixture(scope="module")
def site(browser, store_files, tmp_path_factory):
    with socket.create_server(("localhost", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-um", "layeratlas.app.cli", "serve", "--port", str(port)]
    with subprocess.Popen(
        [*command, "--db", store_files["full"]],
        cwd=tmp_path_factory.mktemp("elsewhere"),
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield next(line for line in server.stdout if "URL:" in line).split()[-1]
        finally:
            server.terminate()
            try:
                server.communicate(timeout=30)
            finally:
                server.kill()


def settle(page):
    page.wait_for_selector("h1")
    page.wait_for_selector('[data-test-script-state="notRunning"]')


def click(page, name, url):
    page.get_by_text(name, exact=True).first.click()
    page.wait_for_url(re.compile(url))
    settle(page)


def test_every_view_draws_and_fetches_nothing_from_elsewhere(site, tab):
    with tab(site, viewport={"width": 1300, "height": 900}) as page:
        page.wait_for_selector(MARKS, state="attached")
        click(page, "MLE finds the same transition.", "view=prediction.*estimator=mle")
        assert page.locator(".la-subject").first.inner_text().endswith("MLE")
        current = None
        for path, view in EVERY_VIEW[1:]:
            if path != current:
                current, place = path, 0
                click(page, path.replace("-", " ").capitalize(), f"/{path}.*view=")
            page.locator('[class*="st-key-view-"] button').nth(place).click()
            page.wait_for_url(re.compile(f"view={view}"))
            settle(page)
            place += 1
            uploading = view in ("labels", "vectors")
            page.wait_for_selector("input[type=file]" if uploading else MARKS, state="attached")
            assert page.locator('[data-testid="stException"], .la-error').count() == 0


def test_the_url_restores_the_view_on_a_dark_phone(site, tab):
    with tab(f"{site}/dimension?model=toy/large") as page:
        click(page, "MLE", "estimator=mle")
        click(page, "8", "k=8")
        click(page, "16", "k=16")
        page.go_back()
        page.get_by_text("MLE at k = 8").wait_for()
        click(page, "Transition", "/transition.*estimator=mle")
        click(page, "Dimension", "/dimension.*k=8")
        url, subject = page.url, page.locator(".la-subject").inner_text()
    assert "toy/large" in subject and "MLE at k = 8" in subject
    with tab(url, viewport={"width": 390, "height": 800}, color_scheme="dark") as page:
        page.wait_for_selector(MARKS, state="attached")
        assert page.locator(".la-subject").inner_text() == subject
        chart = page.locator('[data-testid="stVegaLiteChart"] svg.marks').bounding_box()
        assert 300 < chart["x"] + chart["width"] <= 390


def test_a_chart_has_tooltips_and_downloads(site, tab):
    with tab(f"{site}/dimension?k=16") as page:
        page.locator("g.mark-symbol.role-mark path").last.hover()
        assert "Intrinsic dimension" in page.locator("#vg-tooltip-element").inner_text()
        page.get_by_text("Save", exact=True).click()
        files = {}
        for kind in ("SVG", "PNG", "CSV"):
            with page.expect_download() as download:
                page.get_by_text(kind, exact=True).click()
            files[kind] = download.value.path().read_bytes()
    assert files["PNG"].startswith(b"\x89PNG")
    assert "GRIDE at k = 16" in files["SVG"].decode()
    rows = list(csv.DictReader(files["CSV"].decode().splitlines()))
    assert len(rows) == 9 * 5 and {row["k"] for row in rows} == {"16"}


def test_an_upload_is_matched_and_safe_in_a_spreadsheet(site, tab):
    rows = ["word,group", *["=1+1,a"] * 200, *["cat,b"] * 100]
    upload = {"name": "words.csv", "mimeType": "text/csv", "buffer": "\n".join(rows).encode()}
    with tab(f"{site}/your-data?view=labels") as page:
        page.set_input_files("input[type=file]", upload)
        page.get_by_text("Match the groups").click()
        with page.expect_download() as download:
            page.get_by_text("Download 200 rows").click()
        matched = download.value.path().read_text().split()
    assert matched == ["word,group", *["'=1+1,a"] * 100, *["cat,b"] * 100]

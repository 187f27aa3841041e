import shutil
from contextlib import contextmanager

import numpy as np
import pytest
import stores
from visits import MARKUP, Visit

from layeratlas.app.commands.sharing import STORE_VARIABLE
from layeratlas.app.dashboard import cards


@pytest.fixture(scope="session")
def store_files(tmp_path_factory):
    """A store of each kind. In `marked`, every name is Markdown, HTML or a formula."""
    ids, prompts, own = stores.id_units(), stores.hyperbolicity_units(), stores.measured_units()
    model = stores.Model(f"={MARKUP}", MARKUP, MARKUP, 1000, 2)
    units = {
        "empty": [],
        "dimension": ids,
        "hyperbolicity": prompts,
        "own": own,
        "full": ids + prompts + own,
        "marked": [
            stores.id_unit(MARKUP, model, "groups", MARKUP, [np.full(4, 64)]),
            stores.prompt_unit(MARKUP, model, f"</script>{MARKUP}"),
        ],
    }
    folder = tmp_path_factory.mktemp("stores")
    return {name: stores.build(folder / f"{name}.duckdb", own) for name, own in units.items()}


@pytest.fixture
def visit(store_files, monkeypatch):
    """Opens a page in a new session, on a store given by its kind or its path."""
    shown, card = [], cards._card
    monkeypatch.setattr(cards, "_card", lambda figure: (shown.append(figure), card(figure)))

    def open_page(page, store="full", **query):
        monkeypatch.setenv(STORE_VARIABLE, str(store_files.get(store, store)))
        return Visit(shown).go(page, **query)

    return open_page


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        yield (launched := driver.chromium.launch(executable_path=chromium, args=quiet))
        launched.close()


@pytest.fixture
def tab(browser):
    """Opens a tab in a fresh profile. It fails on a script error or a request to another host."""

    @contextmanager
    def open_tab(url, **options):
        faults, home = [], url.split("/")[2]

        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        with browser.new_context(**options) as context:
            context.set_default_timeout(60_000)
            context.route(lambda to: to.startswith("http") and to.split("/")[2] != home, refuse)
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.goto(url)
            yield page
        assert faults == []

    return open_tab

"""A visitor's session on the dashboard, without a browser."""

import html
import re

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from layeratlas.app.commands.sharing import ENTRY_SCRIPT

MARKUP = "**b** <img src=x onerror=alert(1)> $x$ :red[r]"
VIEWS = {
    "overview": [None],
    "dimension": ["n", "k", "estimators"],
    "transition": ["collapse", "prediction", "regimes"],
    "words": ["same-word", "classes"],
    "hyperbolicity": ["layers", "domains", "length", "paper"],
    "compare": ["map", "pair", "scale", "generation"],
    "models": ["one", "several"],
    "your-data": ["design", "labels", "vectors"],
}
EVERY_VIEW = [(page, view) for page, views in VIEWS.items() for view in views]


class Visit:
    def __init__(self, figures):
        self.app = AppTest.from_file(str(ENTRY_SCRIPT), default_timeout=120)
        self.figures = figures
        """Those of the last run."""

    def go(self, page, **query):
        # AppTest.switch_page knows only pages that are files.
        self.app._page_hash = calc_hash(page)
        self.app.query_params = {key: value for key, value in query.items() if value is not None}
        return self.run()

    def run(self):
        self.figures.clear()
        self.app.run()
        assert [error.stack_trace for error in self.app.exception] == []
        return self

    def control(self, label):
        kinds = "selectbox button_group multiselect number_input text_input toggle file_uploader"
        found = (each for kind in kinds.split() for each in getattr(self.app, kind))
        return next(each for each in found if each.label.startswith(label))

    def choose(self, label, value):
        self.control(label).set_value(value)
        return self.run()

    def unfold(self):
        for fold in (folds := self.app.get("expander")):
            self.app.session_state[fold.key] = True
        return self.run() if folds else self

    @property
    def url(self):
        pairs = self.app.query_params.items()
        return {key: v[0] if isinstance(v, list) and len(v) == 1 else v for key, v in pairs}

    @property
    def html(self):
        return "\n".join(each.proto.body for each in self.app.get("html"))

    @property
    def text(self):
        return html.unescape(re.sub(r"<[^>]+>", "", self.html))

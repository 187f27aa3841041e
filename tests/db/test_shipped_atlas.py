"""The shipped atlas is sound, is what its study files say, and is what its docs say."""

import re
from pathlib import Path

import pytest

from layeratlas.db import analysis
from layeratlas.db.holdings import contents
from layeratlas.db.locations import SHIPPED_STORE
from layeratlas.db.store import Store
from layeratlas.db.verify import audit
from layeratlas.pipeline.study_file import load_study, presets

FINDINGS = Path(__file__).parents[2] / "docs" / "findings.md"


@pytest.fixture(scope="module")
def atlas():
    return Store(SHIPPED_STORE)


def claim_row(claim):
    """A claim's row in the findings page."""
    needed = f"{claim.relation} {claim.threshold:g}"
    found, verdict = "", f"cannot be tested: needs {claim.needs}"
    if claim.n_cases:
        values = " to ".join(dict.fromkeys(f"{v:.3g}" for v in (claim.lowest, claim.highest)))
        found, verdict = (
            f"{values}; met in {claim.n_met} of {claim.n_cases}",
            f"**{claim.verdict}**",
        )
    cells = [claim.statement, needed, found, verdict, f"`{claim.key}`, `{claim.analysis}`"]
    return f"| {' | '.join(cells)} |"


def test_it_is_sound_and_small(atlas):
    assert {finding.outcome for finding in audit(atlas)} == {"passed"}
    assert SHIPPED_STORE.stat().st_size < 30e6


def test_it_holds_what_its_study_files_list(atlas):
    studies = [load_study(name) for name in presets() if name.startswith("atlas-")]
    listed = {
        (study.name, model.id, study.dimension.partitions if study.dimension else 0)
        for study in studies
        for model in study.models
    }
    assert set(contents(atlas)[["study", "model", "partitions"]].itertuples(index=False)) == listed


def test_the_findings_give_its_verdicts(atlas):
    page = FINDINGS.read_text(encoding="utf-8").splitlines()
    rows = map(claim_row, analysis.claim_verdicts(atlas).itertuples())
    assert [row for row in rows if row not in page] == []


def test_each_query_in_the_findings_gives_the_table_above_it(atlas):
    page = FINDINGS.read_text(encoding="utf-8")
    pairs = re.findall(r"\|-[-|]+\n((?:\|.*\n)+)\n```sql\n([^`]+)```", page)
    assert len(pairs) == page.count("```sql") > 0
    for table, sql in pairs:
        shown = [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()]
        assert shown == atlas.query(sql).astype(str).to_numpy().tolist()

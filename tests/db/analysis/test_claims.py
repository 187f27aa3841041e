"""A store made to follow the papers must bear out every claim, and its opposite none."""

from dataclasses import replace
from math import log2, nan
from pathlib import Path

import pytest
import stores
from given import dimensions, prompts, store_of
from stores import CODER, LARGE, OTHER, SMALL

from layeratlas.db import analysis
from layeratlas.db.analysis import CLAIMS, FAILS, HOLDS, UNTESTED
from layeratlas.db.store import Store

DEEP = replace(SMALL, name="toy/deep", n_layers=8)
INSTRUCT = replace(SMALL, name="toy/instruct", specialisation="instruct")
MATH = replace(SMALL, name="toy/math", specialisation="math")
GRID = {"total": 1024, "levels": [2**j for j in range(11)], "scales": (4, 64, 128), "model": DEEP}
HUMP = [1, 1, 1.2, 1.4, 1.5, 1.3, 1.2, 1.1, 1]
ORDER = ["MATH500", "TruthfulQA", "WinoGrande", "HumanEval"]


def id_units(follows):
    def value(n, k, layer):
        step = log2(n * k / 1024)
        if not follows:
            return (50 - abs(step) * 6 - 4 * (step > 0)) * k / layer if layer else None
        level = 5 - step if step < 0 else 40 - 8 / 2**step if step > 0 else 2 + (layer == 8)
        return level * HUMP[layer] if layer else None

    def fraction(n, layer):
        return (0.3 if layer == 8 else 0.95) if follows else 0.05

    both = {"estimators": ("gride", "mle"), "fraction": fraction, **GRID}
    units = [dimensions(value, word_class=name, **both) for name in ("NOUN", "mixed")]
    for design, higher in (("naive", "NOUN"), ("matched", "ADP")):
        for name in ("NOUN", "ADP"):
            height = 2 if (name == higher) == follows else 1
            place = {
                **GRID,
                "levels": [4],
                "study": "classes",
                "design": design,
                "word_class": name,
            }
            units.append(dimensions(lambda *_, height=height: height, **place))
    return units


def prompt_units(follows):
    if follows:
        shifts = {SMALL: 0, LARGE: 1e-4, OTHER: -0.2, INSTRUCT: -0.1, MATH: 0.05, CODER: -0.1}
    else:
        shifts = {SMALL: 0, LARGE: 0.3, OTHER: 0.01, INSTRUCT: 0.01, MATH: -0.01, CODER: 0.01}

    def unit(model, domain, **more):
        rank = ORDER.index(domain)
        final = 0.5 + shifts[model] + rank * (0.04 if follows else -1e-4)
        if (model, domain) == (CODER, "HumanEval"):
            final += -0.2 if follows else 0.0005
        inner = 0.995 if follows else rank / 100

        def value(prompt, layer, tokens):
            return final + prompt / 200 if layer == model.n_layers else inner

        return prompts(value, lengths=range(5, 13), model=model, domain=domain, **more)

    generation = {"study": "generation", "design": "generation", "distances": stores.DISTANCES}
    generation["spans"] = ("prompt", "generated", "full")
    return [
        *(unit(model, domain) for model in shifts for domain in ORDER),
        *(unit(model, "HumanEval", **generation) for model in (SMALL, CODER)),
    ]


def verdicts(store):
    return analysis.claim_verdicts(store).set_index("key")


def test_results_like_the_papers_bear_out_every_claim(tmp_path):
    found = verdicts(store_of(tmp_path, *id_units(True), *prompt_units(True)))
    assert found["verdict"].to_dict() == {claim.key: HOLDS for claim in CLAIMS}
    by_hand = {
        "local_order": -1,
        "late_peak": 3 / 2.2 - 1,
        "same_word_early": 0.95,
        "same_word_late": -0.65,
        "same_word_chance": 0.3 * 1023 / 31,
        "plateau": 0.995,
        "family": 0.25 / 1e-4,
        "domain_order": 0.04,
        "instruct": -0.1,
        "coder": -0.3,
        "coder_lowest": -0.08,
        "math": 0.05,
        "length": 0.08,
        "generation_distances": -0.3,
    }
    assert found["lowest"][list(by_hand)].to_dict() == pytest.approx(by_hand, rel=1e-3)
    assert found.loc["plateau", "computed_on"] == "met in 24 of 24 cases, from given"


def test_the_opposite_bears_out_none(tmp_path):
    found = verdicts(store_of(tmp_path, *id_units(False), *prompt_units(False)))
    assert found["verdict"].to_dict() == {claim.key: FAILS for claim in CLAIMS}


def test_an_empty_store_tests_nothing(tmp_path):
    found = verdicts(Store(stores.empty_store(tmp_path / "empty.duckdb")))
    assert set(found["verdict"]) == {UNTESTED}
    assert found["computed_on"].str.startswith("needs ").all()


@pytest.mark.parametrize(
    ("unit", "tested"),
    [
        (lambda: dimensions(lambda *_: None, levels=[64]), set()),
        (lambda: dimensions(lambda *_: 2, levels=[1], estimators=["twonn"], scales=[2]), set()),
        (lambda: dimensions(lambda *_: 2, levels=[8], design="naive"), set()),
        (lambda: dimensions(lambda *_: 2, design="measured"), set()),
        (lambda: prompts(lambda *_: nan), set()),
        (lambda: prompts(lambda *_: 0.1, design="generation"), set()),
        (lambda: prompts(lambda *_: nan, design="generation"), set()),
        (lambda: prompts(lambda *_: 0.1, distances=["cosine"]), set()),
        (
            lambda: prompts(lambda *_: 0.1, model=replace(stores.OWN, n_layers=2), domain="mine"),
            {"plateau", "final_drop", "final_drop_no_sinks"},
        ),
    ],
)
def test_thin_stores_test_only_what_they_can(tmp_path, unit, tested):
    found = verdicts(store_of(tmp_path, unit()))
    assert set(found.index[found["verdict"] != UNTESTED]) == tested


def test_every_means_every(tmp_path):
    def unit(domain, final):
        return prompts(lambda p, layer, _: final if layer == 4 else 0.95, domain=domain)

    units = [unit(domain, 0.5) for domain in "ABCD"]
    store = store_of(tmp_path, *units, prompts(lambda *_: 0.1, domain="E"))
    found = verdicts(store).loc[["plateau", "final_drop"]]
    assert found[["n_met", "n_cases", "verdict"]].values.tolist() == [[4, 5, HOLDS], [4, 5, FAILS]]
    failing = analysis.claim_cases(store).query("key == 'final_drop' and not met")
    assert failing["case"].tolist() == ["given, toy/small, E"]


def test_euclidean_points_cannot_reach_the_reported_plateau(synthetic):
    found = verdicts(synthetic)
    assert found.loc["plateau", "verdict"] == FAILS
    assert found.loc["transition", "verdict"] == HOLDS


def test_the_manual_states_each_claim_as_it_is_tested():
    manual = (Path(__file__).parents[3] / "docs" / "claims.md").read_text(encoding="utf-8")
    for claim in CLAIMS:
        assert f"{claim.statistic} | {claim.relation} {claim.threshold:g}" in manual
        assert claim.statement in manual
        assert callable(getattr(analysis, claim.analysis))


def test_scales_close_together_do_not_test_the_collapse(tmp_path):
    unit = dimensions(lambda n, k, layer: n * k, **GRID | {"scales": (16, 128)})
    verdicts = analysis.claim_verdicts(store_of(tmp_path, unit)).set_index("key")["verdict"]
    assert verdicts["collapse"] == UNTESTED != verdicts["two_regimes"]

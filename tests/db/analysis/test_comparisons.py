from dataclasses import replace
from math import isnan, nan

import numpy as np
import pytest
from given import prompts, store_of
from scipy import stats
from stores import CODER, LARGE, OTHER, SMALL

from layeratlas.db import analysis
from layeratlas.db.analysis import statistics

BASE = analysis.HyperbolicitySeries(
    study="prompts",
    model=SMALL.name,
    domain="HumanEval",
    design="prompts",
    span="prompt",
    tokens="all",
    distance="euclidean",
)


def raw_values(store, series, layer="n_layers"):
    where = " AND ".join(f"{name} = ${name}" for name in vars(series))
    sql = f"FROM hyperbolicity WHERE {where} AND layer = {layer} ORDER BY example"
    return store.query(sql, vars(series))["delta_rel"].to_numpy()


def all_tokens(store, study="given"):
    found = analysis.hyperbolicity_series(store)
    return [one for one in found if one.tokens == "all" and one.study == study]


@pytest.mark.parametrize("seed", range(5))
def test_cliffs_delta_counts_pairs(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(6, size=11), rng.integers(8, size=7)
    expected = np.mean([np.sign(y - x) for x in a for y in b])
    assert statistics.cliffs_delta(a, b) == pytest.approx(expected)


def test_intervals_ignore_row_order():
    rng = np.random.default_rng(0)
    (a, b), order = rng.random((2, 41)), rng.permutation(41)
    assert statistics.median_interval(a) == statistics.median_interval(a[order])
    for paired in (True, False):
        expected = statistics.shift_interval(a, b, paired=paired)
        assert statistics.shift_interval(a[order], b[order], paired=paired) == expected


def test_the_median_interval_is_near_the_binomial_one():
    expected = stats.binom.ppf([0.025, 0.975], 401, 0.5)
    assert statistics.median_interval(np.arange(401.0)) == pytest.approx(expected, abs=3)
    assert np.isnan(statistics.median_interval(np.ones(1))).all()


def test_paired_intervals_keep_the_pairs():
    a = np.random.default_rng(0).random(30)
    assert statistics.shift_interval(a, a + 1, paired=True) == pytest.approx((1, 1))
    low, high = statistics.shift_interval(a, a + 1, paired=False)
    assert low < 0.9 and high > 1.1


def test_depth_summaries_match_scipy(synthetic):
    first, middle, final = (raw_values(synthetic, BASE, layer) for layer in (0, 2, 4))
    found = analysis.depth_summaries(synthetic, BASE).set_index("summary")
    medians = np.nanmedian([first, middle, final], axis=1)
    assert found["value"].tolist() == pytest.approx([*medians, medians[2] - medians[1]])
    assert ((found["low"] < found["value"]) & (found["value"] < found["high"])).all()
    expected = stats.wilcoxon(final, middle, nan_policy="omit").pvalue
    assert found.loc["shift", "p_value"] == pytest.approx(expected)


def test_the_same_prompts_are_matched(synthetic):
    other = replace(BASE, model=LARGE.name, tokens="no_sinks")
    both = np.array([raw_values(synthetic, one) for one in (BASE, other)])
    a, b = both[:, ~np.isnan(both).any(axis=0)]
    [row] = analysis.compare_series(synthetic, BASE, other).itertuples()
    assert (row.test, row.n_first, row.n_lower) == ("Wilcoxon signed-rank", 14, (b < a).sum())
    assert (row.statistic, row.p_value) == pytest.approx(tuple(stats.wilcoxon(a, b)))
    assert row.shift == pytest.approx(np.median(b) - np.median(a))
    assert row.note == "the two differ in tokens"


def test_other_prompts_are_not(synthetic):
    other = replace(BASE, domain="MATH500")
    a, b = (v[~np.isnan(v)] for v in (raw_values(synthetic, one) for one in (BASE, other)))
    [row] = analysis.compare_series(synthetic, BASE, other).itertuples()
    assert (row.test, row.note) == ("Kruskal-Wallis", None)
    assert (row.statistic, row.p_value) == pytest.approx(tuple(stats.kruskal(a, b)))
    assert row.cliffs_delta == pytest.approx(2 * stats.mannwhitneyu(b, a).statistic / 15**2 - 1)


def test_comparisons_without_an_answer(synthetic):
    [same] = analysis.compare_series(synthetic, BASE, BASE).itertuples()
    assert same.shift == 0 and isnan(same.p_value)
    [absent] = analysis.compare_series(synthetic, BASE, BASE, 99).itertuples()
    assert isnan(absent.shift) and "no prompts" in absent.note


def test_kruskal_wallis_matches_scipy(synthetic):
    series = all_tokens(synthetic, "prompts")
    by_domain = analysis.kruskal_wallis(synthetic, series, "domain").set_index("model")
    samples = [raw_values(synthetic, one) for one in series if one.model == SMALL.name]
    expected = stats.kruskal(*samples, nan_policy="omit")
    assert by_domain.loc[SMALL.name, ["statistic", "p_value"]].tolist() == pytest.approx(expected)

    def pooled(model):
        return np.concatenate([raw_values(synthetic, s) for s in series if s.model == model.name])

    # Neither the larger model nor the other factor may pass for an effect.
    for by, other in (("family", OTHER), ("specialisation", CODER)):
        [row] = analysis.kruskal_wallis(synthetic, series, by).itertuples()
        expected = stats.kruskal(pooled(SMALL), pooled(other), nan_policy="omit")
        assert (row.statistic, row.p_value) == pytest.approx(tuple(expected))
    with pytest.raises(ValueError, match="Cannot group by 'layer'"):
        analysis.kruskal_wallis(synthetic, series, "layer")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    def unit(model, domain, start, **more):
        def value(prompt, layer, tokens):
            return nan if (model, prompt) == (CODER, 2) else (start + prompt) / 128

        return prompts(value, lengths=[9] * 3, model=model, domain=domain, **more)

    return store_of(
        tmp_path_factory.mktemp("models"),
        *(unit(SMALL, domain, start) for domain, start in (("A", 10), ("B", 20), ("C", 30))),
        *(unit(LARGE, domain, start) for domain, start in (("A", 11), ("B", 15))),
        *(unit(model, domain, 5) for model in (CODER, OTHER) for domain in "AB"),
        unit(replace(LARGE, name="toy/half"), "A", 0, dtype="bfloat16"),
    )


def test_scale_compares_one_family_specialisation_and_dtype(models):
    found = analysis.scale_shifts(models, all_tokens(models))
    assert set(zip(found["first"], found["second"], strict=True)) == {(SMALL.name, LARGE.name)}
    assert found["domain"].tolist() == ["A", "B", analysis.POOLED]
    assert (found["shift"] * 128).tolist() == [1, -5, 14 - 16]
    assert found["cliffs_delta"].tolist() == pytest.approx([5 / 9, -1, -4 / 36])
    assert found["n_lower"].tolist() == [0, 3, 3]


def test_specialisation_compares_with_the_base_on_shared_prompts(models):
    found = analysis.specialisation_shifts(models, all_tokens(models))
    assert set(zip(found["first"], found["second"], strict=True)) == {(SMALL.name, CODER.name)}
    assert found["n_first"].tolist() == [2, 2, 4]
    assert (found["shift"] * 128).tolist() == [-5, -15, -10]


def test_pooled_medians_use_the_domains_that_every_model_has(models):
    found = analysis.model_medians(models, all_tokens(models)).query("dtype == 'float32'")
    pooled = found[found["domain"] == analysis.POOLED].set_index("model")
    assert pooled.loc[SMALL.name, ["n_prompts", "median"]].tolist() == [6, 16 / 128]
    assert pooled.loc[[SMALL.name, OTHER.name, LARGE.name], "scale"].tolist() == [1e6, 1e6, 4e6]


def test_generation_gives_a_row_for_each_span_and_distance(synthetic):
    found = analysis.specialisation_shifts(synthetic, all_tokens(synthetic, "generation"))
    found = found.query("domain == 'HumanEval'").set_index(["span", "distance"])
    base = replace(BASE, study="generation", design="generation", span="full", distance="cosine")
    a, b = raw_values(synthetic, base), raw_values(synthetic, replace(base, model=CODER.name))
    assert len(found) == 12
    assert found.loc[("full", "cosine"), "shift"] == pytest.approx(np.median(b) - np.median(a))

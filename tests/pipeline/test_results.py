"""A study's published numbers, against plain forward passes and plain geometry."""

import numpy as np
import pandas as pd
import pytest
import tiny
from clouds import plain_dimensions, plain_same_word

from layeratlas.db.files import digest
from layeratlas.db.locations import kept_states
from layeratlas.geometry import hyperbolicity, regime
from layeratlas.pipeline.model import load_model, pick_device
from layeratlas.pipeline.study import Study
from layeratlas.pipeline.tokens import load_tokenizer
from layeratlas.pipeline.units import expand


@pytest.mark.parametrize("architecture", ["gpt2", "llama"])
def test_each_condition_equals_its_own_plain_computation(tiny_models, tmp_path, architecture):
    folder = tiny_models / architecture
    dimension = tiny.DIMENSION | {"keep_states": True}
    settings = tiny.settings([folder], dimension=dimension, hyperbolicity=None)
    assert tiny.run(tmp_path, settings).computed == 2
    unit = expand(Study(**settings), tiny.folders(tmp_path)).units[1]
    samples = unit.design.samples(unit.design.draws()[1])
    tokenizer, start = tiny.tokenizer(marks=False), [0] * (architecture == "llama")
    kept = kept_states(tmp_path / "store.duckdb", unit.part.key)
    kept_rows = pd.read_parquet(kept / "samples.parquet")
    for number, condition in enumerate(samples.conditions):
        tokens = [tokenizer.encode(samples.texts[i])[len(start) - 24 :] for i in condition.samples]
        X = np.stack([tiny.plain_states(folder, start + t)[2, -1] for t in tokens])
        rows = kept_rows.query(f"condition == {number}")["row"]
        np.testing.assert_allclose(np.load(kept / "states.npy")[2, rows], X, atol=2e-4)

        n = len(set(condition.words))
        where = f"WHERE partition_id = 1 AND n = {n}"
        found = tiny.query(tmp_path, f"FROM id_results {where} AND layer = 2")
        np.testing.assert_allclose(found["dimension"], plain_dimensions(X, found), rtol=1e-3)
        assert found["regime"].tolist() == [regime(64, n, k).name for k in found["k"]]
        fraction = tiny.query(tmp_path, f"FROM same_word_fractions {where} AND layer = 2")[
            "fraction"
        ]
        expected = [plain_same_word(X, condition.words)] if n < 64 else []
        assert fraction.tolist() == pytest.approx(expected)
        [facts] = tiny.query(tmp_path, f"FROM conditions {where}").itertuples()
        assert (facts.m, set(facts.words)) == (64 // n, set(condition.words))
        assert facts.n_last_tokens == len({t[-1] for t in tokens})

    embedding = tiny.query(tmp_path, "FROM id_results WHERE layer = 0 AND m > 1")
    assert embedding["dimension"].isna().all()
    assert embedding["note"].str.contains("duplicates").all()


def test_a_comparison_stores_shares_of_regimes_where_there_is_no_m(tiny_models, tmp_path):
    design = {"design": "comparison", "word_classes": ["NOUN", "ADP"], "matched_words": 4}
    design |= {"partitions": 1, "estimators": ["gride", "lPCA"]}
    tiny.run(tmp_path, tiny.settings([tiny_models / "qwen3"], dimension=tiny.DIMENSION | design))
    found = tiny.query(tmp_path, "FROM id_results WHERE layer = 1 AND k = 4").set_index("design")
    assert found.loc["matched", ["n", "m", "regime"]].to_numpy().tolist() == [[4, 16, "local"]] * 2
    naive = found.loc["naive"]
    assert naive["m"].isna().all() and set(naive["regime"]) == {"mixed"}
    np.testing.assert_allclose(naive.filter(like="_share").sum(axis=1), 1)
    other = tiny.query(tmp_path, "FROM id_results WHERE layer = 1 AND estimator = 'lpca'")
    assert len(other) == 4 and (other["dimension"] > 0).all()


def test_own_texts_are_measured_by_group(tiny_models, tmp_path):
    texts = [f"Number {i} is {word}" for i in range(12) for word in ("good", "bad", "odd.")]
    groups = ["NA" if text.endswith(".") else "b'; --" for text in texts]
    pd.DataFrame({"text": texts, "kind": groups}).to_csv(tmp_path / "own.csv")
    corpus = {"domain": "own", "path": "own.csv", "group_column": "kind"}
    section = {"design": "groups", "k": 4, "corpora": [corpus]}
    tiny.run(
        tmp_path, tiny.settings([tiny_models / "qwen2"], dimension=section, hyperbolicity=None)
    )
    found = tiny.query(tmp_path, "SELECT word_class, total, m, words FROM conditions ORDER BY 2")
    assert found.to_numpy()[:, :3].tolist() == [["NA", 12, 12], ["b'; --", 24, 12]]
    assert [list(words) for words in found["words"]] == [["."], ["bad", "good"]]


def run_prompts(folder, model, prompts, **section):
    frame = pd.DataFrame({"name": list(prompts), "prompt": list(prompts.values())})
    frame.to_json(folder / "p.jsonl", orient="records", lines=True)
    section["prompts"] = [{"domain": "own", "path": "p.jsonl", "id_column": "name"}]
    assert not tiny.run(
        folder, tiny.settings([model], dimension=None, hyperbolicity=section)
    ).failures


def test_every_prompt_is_measured_or_reported(tiny_models, tmp_path, capsys):
    text = "The value of the expression is assigned to each of the names in the list, in turn."
    prompts = {"fine": text, "empty": " ", "short": "the", "long": "word " * 200}
    run_prompts(tmp_path, tiny_models / "gpt_neox", prompts)
    printed = capsys.readouterr().err
    assert all(f"1 of 4 prompts are {kind}" in printed for kind in ("empty", "short", "over-long"))
    found = tiny.query(tmp_path, "FROM hyperbolicity WHERE tokens = 'all' ORDER BY layer")
    assert found.groupby("example").size().to_dict() == dict.fromkeys(prompts, tiny.LAYERS + 1)
    assert (found["delta_rel"].isna() == found["note"].notna()).all()
    states = tiny.plain_states(tiny_models / "gpt_neox", tiny.tokenizer(marks=False).encode(text))
    expected = hyperbolicity(states, seed=int(digest(0, text), 16), controls=True)
    for column in ("delta", "diameter", "delta_rel", "lower_gap", "null_delta_rel"):
        np.testing.assert_allclose(found[column].dropna(), getattr(expected, column), rtol=1e-4)


def test_a_sink_is_left_out_at_every_layer(tmp_path):
    import safetensors.torch

    folder, text = tiny.save_model(tmp_path / "model", "llama"), "The value of an expression"
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    weights["model.embed_tokens.weight"][0] *= 100
    safetensors.torch.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    run_prompts(tmp_path, folder, {"a": text})
    states = tiny.plain_states(folder, [0, *tiny.tokenizer(marks=False).encode(text)])
    found = tiny.query(tmp_path, "FROM hyperbolicity WHERE tokens = 'no_sinks' ORDER BY layer")
    np.testing.assert_allclose(found["delta"], hyperbolicity(states[:, 1:]).delta, rtol=1e-3)
    assert tiny.query(tmp_path, "FROM prompts")["n_sinks"].tolist() == [1]


def test_generation_measures_three_spans_of_the_replayed_text(tiny_models, tmp_path):
    folder, text = tiny_models / "llama", "An expression"
    options = {"new_tokens": 8, "chat_template": True, "distances": ["euclidean", "cosine"]}
    run_prompts(tmp_path, folder, {"a": text, "b": "Another, longer prompt"}, **options)
    [prompt] = load_tokenizer(tiny.checkpoint(folder)).encode_chats([text])
    [answer] = load_model(tiny.checkpoint(folder), pick_device(None)).continue_greedily([prompt], 8)
    states = tiny.plain_states(folder, prompt + answer)[-1]
    clouds = {"prompt": states[: len(prompt)], "generated": states[len(prompt) :], "full": states}
    found = tiny.query(
        tmp_path, "FROM hyperbolicity WHERE (example, layer, tokens) = ('a', 2, 'all')"
    )
    assert len(found) == 6
    for row in found.itertuples():
        expected = hyperbolicity(
            clouds[row.span], seed=int(digest(0, text), 16), distance=row.distance
        )
        assert row.n_tokens == len(clouds[row.span])
        assert row.delta_rel == pytest.approx(expected.delta_rel, rel=1e-3)

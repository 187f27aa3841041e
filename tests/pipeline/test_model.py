import json
import shutil

import numpy as np
import pytest
import tiny
import torch

from layeratlas.pipeline import model as models
from layeratlas.pipeline.model import load_model, pick_device
from layeratlas.pipeline.tokens import load_tokenizer


def loaded(folder, **settings):
    return load_model(tiny.checkpoint(folder, **settings), pick_device(None))


def sequences(count=40):
    rng = np.random.default_rng(0)
    return [rng.integers(2, 1000, size).tolist() for size in rng.integers(1, 60, count)]


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_batched_states_equal_plain_passes(tiny_models, architecture, monkeypatch):
    monkeypatch.setattr(models, "BATCH_TOKENS", 400)
    model = loaded(tiny_models / architecture)
    plain = [tiny.plain_states(tiny_models / architecture, tokens) for tokens in sequences()]
    last = np.stack([states[:, -1] for states in plain], axis=1)
    np.testing.assert_allclose(model.last_states(sequences()), last, atol=2e-4)
    for ours, theirs in zip(model.all_states(sequences()), plain, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4)


@pytest.mark.parametrize(
    ("architecture", "shape"),
    [
        ("mistral", {}),
        ("gpt_neox", {"use_parallel_residual": False}),
        ("gpt_neox", {"num_hidden_layers": 1}),
    ],
)
def test_models_that_allow_no_shortcut_run_plainly(tmp_path, architecture, shape):
    folder = tiny.save_model(tmp_path / "model", architecture, **shape)
    plain = np.stack([tiny.plain_states(folder, tokens)[:, -1] for tokens in sequences(9)], axis=1)
    np.testing.assert_allclose(loaded(folder).last_states(sequences(9)), plain, atol=2e-4)


@pytest.mark.parametrize("name", ["EleutherAI/pythia-70m", "distilbert/distilgpt2"])
def test_real_models_run_in_float32_and_equal_plain_passes(name, tmp_path):
    study = tiny.Study(name="s", models=name, hyperbolicity=tiny.PROMPTS)
    model = load_model(tiny.find_checkpoint(study.models[0], study, tmp_path), pick_device(None))
    plain = np.stack([tiny.plain_states(name, tokens)[:, -1] for tokens in sequences(6)], axis=1)
    error = np.linalg.norm(model.last_states(sequences(6)) - plain, axis=2)
    assert (error < 2e-3 * np.linalg.norm(plain, axis=2)).all()


@pytest.mark.parametrize("architecture", ["gpt2", "qwen3"])
def test_the_last_layer_before_its_norm(tiny_models, architecture):
    before = loaded(tiny_models / architecture, final_norm=False).last_states(sequences(3))
    after = loaded(tiny_models / architecture).last_states(sequences(3))
    base = tiny.plain_model(str(tiny_models / architecture)).base_model
    norm = base.ln_f if architecture == "gpt2" else base.norm
    np.testing.assert_array_equal(before[:-1], after[:-1])
    assert not np.allclose(before[-1], after[-1], atol=0.1)
    np.testing.assert_allclose(norm(torch.tensor(before[-1])).detach(), after[-1], atol=1e-4)


@pytest.mark.parametrize("architecture", ["gpt2", "llama"])
def test_continuations_are_greedy_whatever_the_checkpoint_prefers(tmp_path, architecture):
    folder = tiny.save_model(tmp_path / "model", architecture)
    prompts, plain, expected = sequences(5), tiny.plain_model(str(folder)), []
    for prompt in prompts:
        tokens = list(prompt)
        for _ in range(12):
            tokens.append(int(plain(torch.tensor([tokens])).logits[0, -1].argmax()))
        expected.append(tokens[len(prompt) :])
    end = expected[0][5]
    preferences = {"do_sample": True, "repetition_penalty": 5.0, "eos_token_id": end}
    (folder / "generation_config.json").write_text(json.dumps(preferences))
    expected = [answer[: answer.index(end)] if end in answer else answer for answer in expected]
    assert loaded(folder).continue_greedily(prompts, 12) == expected


def test_samples_keep_their_start_token_and_their_end(tiny_models):
    tokenizer = load_tokenizer(tiny.checkpoint(tiny_models / "llama"))
    [tokens] = tokenizer.encode(["word " * 200 + "</s> last"])
    assert tokens[0] == 0 and 1 not in tokens
    assert tokenizer.keep_end(tokens, 10) == [0, *tokens[-9:]]
    assert len(tokenizer.keep_end(tokens, 9999)) == tiny.CONTEXT
    [chat] = tokenizer.encode_chats(["hello"])
    assert tokenizer.backend.decode(chat) == "<s>user: hello\nassistant:"
    assert load_tokenizer(tiny.checkpoint(tiny_models / "gpt2")).start == []


def test_running_out_of_memory_shrinks_the_batch(tiny_models, monkeypatch):
    model = loaded(tiny_models / "llama")
    expected, forward = model.last_states(sequences()), model._forward

    def scarce(batch, most):
        if len(batch) > most:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(batch)

    monkeypatch.setattr(model, "_forward", lambda batch: scarce(batch, 3))
    np.testing.assert_allclose(model.last_states(sequences()), expected, atol=2e-4)
    monkeypatch.setattr(model, "_forward", lambda batch: scarce(batch, 0))
    with pytest.raises(ValueError, match="does not fit"):
        model.last_states(sequences())


def altered(tiny_models, tmp_path, **config):
    folder = shutil.copytree(tiny_models / "llama", tmp_path / "model")
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    return folder


@pytest.mark.parametrize(
    ("config", "message"),
    [({"is_encoder_decoder": True}, "encoder-decoder"), ({"num_hidden_layers": 3}, "be random")],
)
def test_unfit_models_are_refused(tiny_models, tmp_path, config, message):
    with pytest.raises(ValueError, match=message):
        loaded(altered(tiny_models, tmp_path, **config))


def test_an_encoder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="see later tokens"):
        loaded(tiny.save_model(tmp_path / "bert", "bert"))


def test_a_folder_without_a_tokenizer_or_with_pickled_weights_is_refused(tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models / "gpt2", tmp_path / "model")
    (folder / "model.safetensors").unlink()
    torch.save(
        tiny.plain_model(str(tiny_models / "gpt2")).state_dict(), folder / "pytorch_model.bin"
    )
    with pytest.raises(ValueError, match="safetensors"):
        loaded(folder)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ValueError, match="tokenizer"):
        loaded(folder)


def test_a_models_own_code_runs_only_on_request(tiny_models, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    folder = altered(tiny_models, tmp_path, model_type="own", auto_map=classes)
    (folder / "own.py").write_text(
        f"import transformers\nopen({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class Config(transformers.LlamaConfig):\n    model_type = 'own'\n"
        "class Model(transformers.LlamaForCausalLM):\n    config_class = Config\n"
    )
    with pytest.raises(ValueError, match="trust_remote_code = true"):
        loaded(folder)
    assert not (tmp_path / "ran").exists()
    trusting = [{"id": str(folder), "trust_remote_code": True}]
    assert not tiny.run(tmp_path, tiny.settings([], dimension=None) | {"models": trusting}).failures
    assert (tmp_path / "ran").exists()


def test_states_that_are_not_finite_stop_with_the_cause(tmp_path):
    folder = tiny.save_model(tmp_path / "model", "gpt_neox", initializer_range=300.0)
    with pytest.raises(ValueError, match=r'NaN or infinity at layer 1 in float16.*"float32"'):
        loaded(folder, dtype="float16")


@pytest.mark.parametrize(
    ("kind", "message"), [("Gated", "is gated"), ("RepositoryNotFound", "spelling")]
)
def test_models_that_the_hub_withholds(monkeypatch, tmp_path, kind, message):
    from unittest.mock import MagicMock

    import huggingface_hub

    error = getattr(huggingface_hub.errors, f"{kind}{'Repo' * (kind == 'Gated')}Error")
    refusal = MagicMock(side_effect=error("refused", response=MagicMock()))
    monkeypatch.setattr("layeratlas.pipeline.checkpoints.hf_hub_download", refusal)
    [failure] = tiny.run(tmp_path, tiny.settings(["some/model"])).failures
    assert failure.what == "some/model" and message in failure.cause


@pytest.mark.parametrize("architecture", ["mamba", "rwkv"])
def test_a_model_that_does_not_give_its_embedding_output_is_refused(tmp_path, architecture):
    folder = tiny.save_model(tmp_path / "model", architecture)
    network = tiny.plain_model(str(folder))
    with torch.no_grad():  # RWKV starts with blocks that do nothing.
        for weights in network.parameters():
            weights.normal_(std=0.2)
    network.save_pretrained(folder)
    with pytest.raises(ValueError, match="not its embedding output"):
        loaded(folder)


def test_a_continuation_ends_at_the_tokenizers_end_token(tmp_path):
    folder = tiny.save_model(tmp_path / "model", "llama")
    [whole] = loaded(folder).continue_greedily(sequences(1), 12)
    tokenizer = tiny.tokenizer(marks=True)
    tokenizer.eos_token = tokenizer.convert_ids_to_tokens(whole[5])
    tokenizer.save_pretrained(folder)
    (folder / "generation_config.json").write_text('{"do_sample": true}')
    assert loaded(folder).continue_greedily(sequences(1), 12) == [whole[: whole.index(whole[5])]]


def test_a_local_folder_does_not_stand_in_for_a_revision(tiny_models, tmp_path):
    early = [{"id": str(tiny_models / "gpt2"), "revision": "step1000"}]
    [failure] = tiny.run(tmp_path, tiny.settings([]) | {"models": early}).failures
    assert "no revision 'step1000'" in failure.cause

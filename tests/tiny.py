"""Tiny random models, a small corpus and study files for the pipeline's tests."""

import json
import subprocess
import sys
from functools import cache

import numpy as np

from layeratlas.db.store import Store
from layeratlas.pipeline.builtin_texts import prose_documents
from layeratlas.pipeline.checkpoints import find_checkpoint
from layeratlas.pipeline.run import run_study
from layeratlas.pipeline.study import Study
from layeratlas.pipeline.units import Folders

LAYERS, WIDTH, CONTEXT = 2, 32, 96
ARCHITECTURES = ["gpt2", "gpt_neox", "llama", "qwen2", "qwen3"]
CHAT = "{% for m in messages %}<s>user: {{ m.content }}\n{% endfor %}assistant:"


@cache
def _vocabulary():
    from tokenizers import ByteLevelBPETokenizer

    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(
        prose_documents(), 1000, special_tokens=["<s>", "</s>"], show_progress=False
    )
    return trained.to_str()


def tokenizer(*, marks):
    """With `marks`, it adds both a start and an end token, and has a chat template."""
    from tokenizers import Tokenizer, processors
    from transformers import PreTrainedTokenizerFast

    backend = Tokenizer.from_str(_vocabulary())
    if marks:
        backend.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
        )
    made = PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>")
    made.chat_template = CHAT if marks else None
    return made


def save_model(folder, architecture, seed=0, **settings):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    shape = {"hidden_size": WIDTH, "num_hidden_layers": LAYERS, "num_attention_heads": 4}
    shape |= {"max_position_embeddings": CONTEXT, "vocab_size": 1008, "intermediate_size": 48}
    shape |= {"num_key_value_heads": 2, "bos_token_id": 0, "eos_token_id": 1}
    config = AutoConfig.for_model(architecture, **shape | {"initializer_range": 0.2} | settings)
    torch.manual_seed(seed)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer(marks=architecture == "llama").save_pretrained(folder)
    return folder


def save_models(folder):
    for architecture in ARCHITECTURES:
        save_model(folder / architecture, architecture)
    return folder


def checkpoint(folder, **settings):
    study = Study(name="s", models=[str(folder)], hyperbolicity=PROMPTS, **settings)
    return find_checkpoint(study.models[0], study, folder)


def plain_states(folder, tokens):
    """(layers, tokens, width) from transformers alone, for one unpadded sequence."""
    import torch

    with torch.no_grad():
        out = plain_model(str(folder))(torch.tensor([tokens]), output_hidden_states=True)
    return torch.cat(out.hidden_states).numpy()


@cache
def plain_model(folder):
    import torch
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()


TAGS = ["NOUN", "VERB", "ADJ", "ADV", "PROPN", "ADP"]


def word(tag, rank):
    form = f"{tag.lower()}{chr(97 + rank // 26)}{chr(97 + rank % 26)}"
    return form.title() if tag == "PROPN" else form


def write_conllu(path, documents=30, sentences=40, seed=0):
    """Gold-tagged made-up text: 80 words in each class, with Zipf's frequencies."""
    rng = np.random.default_rng(seed)
    chances = 1 / np.arange(1, 81)
    lines = []
    for _ in range(documents):
        lines.append("# newdoc")
        for _ in range(sentences):
            ranks = rng.choice(80, len(TAGS), p=chances / chances.sum())
            words = [(word(tag, rank), tag) for tag, rank in zip(TAGS, ranks, strict=True)]
            for i, (form, tag) in enumerate([*words, (".", "PUNCT")], start=1):
                lines.append(f"{i}\t{form}\t_\t{tag}\t_\t_\t0\t_\t_\t_")
            lines.append("")
    path.write_text("\n".join(lines) + "\n")


PROMPTS = {"prompts": [{"domain": "prose", "builtin": "python-prose", "limit": 12}]}
CORPUS = {"domain": "made-up", "path": "corpus.conllu", "min_count": 1}
DIMENSION = {"total": 64, "k": [4, 8], "partitions": 2, "max_tokens": 24, "corpora": [CORPUS]}


def settings(models, **changes):
    """Both studies, small."""
    whole = {"name": "small", "models": [str(model) for model in models]}
    whole |= {"dimension": DIMENSION, "hyperbolicity": PROMPTS} | changes
    return {key: value for key, value in whole.items() if value is not None}


def folders(folder):
    if not (folder / "corpus.conllu").exists():
        write_conllu(folder / "corpus.conllu")
    return Folders(folder, folder / ".layeratlas")


def run(folder, study, **options):
    return run_study(Study(**study), folder / "store.duckdb", folders(folder), **options)


def query(folder, sql, **parameters):
    return Store(folder / "store.duckdb").query(sql, parameters)


def results(folder):
    """Every number of the store, in a fixed order."""
    views = ["id_results", "same_word_fractions", "hyperbolicity"]
    return [query(folder, f"SELECT * EXCLUDE part_id FROM {v} ORDER BY ALL") for v in views]


def write_study(folder, study, name="study.toml"):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k} = {toml(v)}" for k, v in value.items()) + "}"
        return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)

    folders(folder)
    (folder / name).write_text("".join(f"{k} = {toml(v)}\n" for k, v in study.items()))
    return name


def start(folder, *arguments, prelude="", **options):
    """The command line in a process of its own, after running `prelude` in it."""
    program = f"{prelude}\nfrom layeratlas.app.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )


def command(folder, *arguments, **options):
    process = start(folder, *arguments, **options)
    try:
        printed, _ = process.communicate(timeout=150)
    finally:
        process.kill()
    assert "Traceback" not in printed, printed
    return process.returncode, printed

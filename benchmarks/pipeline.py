"""Tagging, extraction, a whole ID study and its rerun, against the plain way to do each."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import torch

from layeratlas.db.store import Store
from layeratlas.pipeline.cpu_passes import _use_onednn
from layeratlas.pipeline.first_block import context_free_layers
from layeratlas.pipeline.last_block import last_feed_forward
from layeratlas.pipeline.model import BATCH_TOKENS
from layeratlas.pipeline.plan import matrix_product_speed
from layeratlas.pipeline.study_file import load_study
from layeratlas.pipeline.tagging import tag_corpus
from layeratlas.pipeline.tokens import passes, runs
from layeratlas.pipeline.units import Folders, expand

from .dimension import in_reference_environment
from .inputs import PYTHIA, SMOL, model_and_tokenizer, prose
from .timing import agreement, command, compare, timed

WORDS = 400_000
STUDY = f"""
name = "benchmark"
models = ["{PYTHIA}"]
[dimension]
partitions = 1
k = [16, 32, 64, 128]
estimators = ["gride", "mle"]
corpora = [{{ domain = "prose", path = "corpus.parquet", min_count = 5 }}]
"""
SIZE = "total = 384"
# Python's reference has too few nouns for that.
SIZE_WITHOUT_DATA = "total = 192\nlevels = [6, 12, 24, 48, 96, 192]"


def tagging(design, texts):
    import spacy

    def whole_pipeline():
        lines = (line for text in texts for line in text.splitlines())
        return [
            t.pos_ for doc in spacy.load("en_core_web_sm").pipe(lines, batch_size=64) for t in doc
        ]

    ours, shards = timed(
        lambda: tag_corpus(design.corpus, design.data_dir, design.tagger, design.folder), 1
    )
    theirs, tags = timed(whole_pipeline, 1)
    found = pq.read_table(shards)["tags"].combine_chunks().flatten().to_pylist()
    remark = "counts of verbs and nouns: " + agreement(
        *([listed.count("NOUN"), listed.count("VERB")] for listed in (found, tags)), 0.1
    )
    compare(f"Tagging {WORDS:,} words", ours, "spaCy's whole pipeline", theirs, remark)


def peak_speed():
    """The best of three libraries at one large float32 product."""
    square = np.ones((2048, 2048), np.float32), np.ones((2048, 2048), np.float32)
    layer = torch.nn.Linear(2048, 2048, bias=False)
    _use_onednn(layer, lay_out=True)
    products = [lambda: np.matmul(*square), lambda: layer(torch.from_numpy(square[0]))]
    with torch.inference_mode():
        seconds = min(timed(product, 10)[0] for product in products)
    return max(2 * 2048**3 / seconds, matrix_product_speed("cpu"))


def flops_done(network, tokenizer, sequences):
    """The plain count, less the work that extraction avoids."""

    def flops(*layers):
        return 2 * sum(weights.numel() for layer in layers for weights in layer.parameters())

    run = [one.tokens for one in passes(sequences)]
    tokens = sum(map(len, run))
    distinct = sum(len(set().union(*run[batch])) for batch in runs(run, BATCH_TOKENS))
    reused = (tokens - distinct) * flops(*context_free_layers(network))
    return tokens * (tokenizer.flops_per_token - flops(last_feed_forward(network))) - reused


def extraction(texts):
    for name, count in [(PYTHIA, 300), (SMOL, 64), ("openai-community/gpt2", 64)]:
        model, tokenizer = model_and_tokenizer(name)
        sequences = sorted(tokenizer.encode(texts), key=len)[len(texts) // 2 :][:count]
        seconds, _ = timed(lambda m=model, s=sequences: m.last_states(s), 2)
        speed = flops_done(model.network, tokenizer, sequences) / seconds
        peak = peak_speed()
        assert speed < peak, "the machine was busy while its peak was timed"
        rates = f"{speed / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s; {speed / peak:.0%}"
        print(f"  Extraction, {name}: {count / seconds:.1f} samples a second; {rates}")


def plain_extraction(samples, folder):
    """Each condition on its own, in padded batches of 16."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(
        PYTHIA, pad_token="<|endoftext|>", truncation_side="left"
    )
    model = AutoModel.from_pretrained(PYTHIA, dtype=torch.float32)
    for number, condition in enumerate(samples.conditions):
        texts, states = [samples.texts[i] for i in condition.samples], []
        for start in range(0, len(texts), 16):
            options = {"padding": True, "truncation": True, "max_length": 512}
            batch = tokenizer(texts[start : start + 16], return_tensors="pt", **options)
            with torch.inference_mode():
                layers = model(**batch, output_hidden_states=True, use_cache=False).hidden_states
            last = batch["attention_mask"].sum(1) - 1
            states.append(torch.stack([layer[range(len(last)), last] for layer in layers]))
        np.save(folder / f"{number:02}.npy", torch.cat(states, 1).numpy())


def whole_study(samples, folder):
    def run():
        command("run", "study.toml", "--db", "store.duckdb", "--device", "cpu", folder=folder)

    ours, _ = timed(run, 1)
    extracting, _ = timed(lambda: plain_extraction(samples, folder), 1)
    estimating, expected = in_reference_environment("plain_estimates", folder)
    found = Store(folder / "store.duckdb").query(
        "SELECT dimension FROM id_results WHERE layer > 0 ORDER BY n, layer, estimator, k"
    )
    remark = agreement(found["dimension"], np.ravel(expected), 1e-3)
    work = f"An ID study, N = {len(samples.conditions[0].samples)}"
    compare(work, ours, "a plain script", extracting + estimating, remark)
    compare("Rerunning it", timed(run)[0], "the first run", ours)


def main(data):
    with TemporaryDirectory() as name:
        folder, texts = Path(name), list(prose(data, WORDS))
        pd.DataFrame({"text": texts}).to_parquet(folder / "corpus.parquet")
        (folder / "study.toml").write_text(STUDY + (SIZE if data else SIZE_WITHOUT_DATA))
        study = load_study(str(folder / "study.toml"))
        [design] = expand(study, Folders(folder, folder / ".layeratlas")).designs
        tagging(design, texts)
        samples = design.samples(design.draws()[0])
        extraction(samples.texts)
        whole_study(samples, folder)

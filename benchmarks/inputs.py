"""Real text and real hidden states to time on."""

from itertools import cycle
from pathlib import Path

import numpy as np

from layeratlas.pipeline.checkpoints import find_checkpoint
from layeratlas.pipeline.documents import documents
from layeratlas.pipeline.model import load_model
from layeratlas.pipeline.prompts import read_prompts
from layeratlas.pipeline.study import Corpus, Model
from layeratlas.pipeline.study_file import load_study
from layeratlas.pipeline.tokens import load_tokenizer

PYTHIA, SMOL = "EleutherAI/pythia-70m", "HuggingFaceTB/SmolLM2-135M"


def model_and_tokenizer(name):
    checkpoint = find_checkpoint(Model(id=name), load_study("demo"), Path())
    return load_model(checkpoint, "cpu"), load_tokenizer(checkpoint)


def prose(data, words):
    """Documents of about this many words: Wikipedia, or Python's reference over and over."""
    corpus = Corpus(domain="prose", builtin="python-prose")
    if data:
        corpus = load_study("atlas-nouns").dimension.corpora[0]
    for document in cycle(documents(corpus, data or Path())):
        yield document
        if (words := words - len(document.split())) <= 0:
            return


def prompt_sets(data, each):
    """An evenly spaced sample of each prompt set."""
    for source in load_study("atlas-prompts" if data else "demo").hyperbolicity.prompts:
        prompts = list(read_prompts(source, data or Path()).values())
        yield source.domain, prompts[:: max(1, len(prompts) // each)][:each]


def token_states(data, count):
    """SmolLM2-135M's (layers, count, 576) for the tokens of running text."""
    model, tokenizer = model_and_tokenizer(SMOL)
    [tokens] = tokenizer.encode(["\n".join(prose(data, count * 2))])
    windows = [tokens[start : start + 258] for start in range(0, count // 250 * 258, 258)]
    # Windows can begin alike, and then their first states are duplicates but for rounding.
    return np.concatenate([states[:, 8:] for states in model.all_states(windows)], axis=1)

"""Point clouds, and plain float64 answers to hold the fast paths against."""

from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform


def manifold(name, count=700, width=40, seed=0):
    rng = np.random.default_rng(seed)
    if name == "roll":
        t, h = rng.uniform(1.5 * np.pi, 4.5 * np.pi, count), rng.uniform(0, 20, count)
        low = np.c_[t * np.cos(t), h, t * np.sin(t)]
    elif name == "sphere":
        low = rng.normal(size=(count, 6))
        low /= np.linalg.norm(low, axis=1, keepdims=True)
    elif name == "cube":
        low = rng.uniform(size=(count, 10))
    else:
        low = rng.normal(size=(count, width))
    frame, _ = np.linalg.qr(rng.normal(size=(width, low.shape[1])))
    return (low @ frame.T).astype(np.float32)


MANIFOLDS = ["roll", "sphere", "cube", "gaussian"]


def sorted_distances(X):
    return np.sort(squareform(pdist(np.asarray(X, np.float64))), axis=1)[:, 1:]


def plain_dimension(r, estimator, k):
    """From each point's sorted distances, as docs/methods.md defines the estimators."""
    if estimator == "mle":
        return 1 / np.mean(np.log(r[:, [k - 1]] / r[:, : k - 1]).sum(axis=1) / (k - 1))
    mu = r[:, k - 1] / r[:, k // 2 - 1]
    if estimator == "twonn":
        x = np.log(np.sort(mu)[: int(0.9 * len(mu))])
        y = -np.log(1 - np.arange(1, len(x) + 1) / len(mu))
        return np.linalg.lstsq(x[:, None], y, rcond=None)[0][0]
    q50, q95 = np.percentile(mu, [50, 95])
    mu = np.maximum(mu[mu < q50 + 20 * (q95 - q50)], 1 + 1e-10)

    def score(d):
        return np.sum(np.log(mu) * (k - 1 - (k / 2 - 1) / (1 - mu**-d))) - (len(mu) - 1) / d

    return brentq(score, 1e-3, 1e4)


def plain_dimensions(X, table):
    r = sorted_distances(X)
    return [plain_dimension(r, row.estimator, row.k) for row in table.itertuples()]


def plain_same_word(X, labels, k=None):
    """Ties count in proportion."""
    distances, labels = squareform(pdist(np.asarray(X, np.float64))), np.asarray(labels)
    shares = []
    for i, row in enumerate(distances):
        row, same = np.delete(row, i), np.delete(labels == labels[i], i)
        if scale := k or same.sum():
            radius = np.sort(row)[scale - 1]
            inside, tied = row < radius, row == radius
            shares.append((same[inside].sum() + (scale - inside.sum()) * same[tied].mean()) / scale)
    return np.mean(shares)


@cache
def real_states():
    """pythia-70m's (layers, samples, width) for 12 words, 50 times each, in Python's reference."""
    import re
    from collections import Counter

    import torch
    from transformers import AutoModel, AutoTokenizer

    from layeratlas.pipeline.builtin_texts import prose_paragraphs

    text = " ".join(prose_paragraphs())
    samples = []
    for word, _ in Counter(re.findall(r" [a-z]+\b", text)).most_common(12):
        ends = (found.end() for found in re.finditer(rf"{word}\b", text[200:]))
        samples += list(dict.fromkeys(text[end : end + 200] for end in ends))[:50]
    tokenizer = AutoTokenizer.from_pretrained("EleutherAI/pythia-70m")
    tokens = torch.tensor([row[-12:] for row in tokenizer(samples)["input_ids"]]).unique(dim=0)
    model = AutoModel.from_pretrained("EleutherAI/pythia-70m", dtype=torch.float32)
    with torch.no_grad():
        layers = model(tokens, output_hidden_states=True).hidden_states
    return torch.stack([layer[:, -1] for layer in layers]).numpy()

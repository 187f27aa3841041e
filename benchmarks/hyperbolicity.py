"""δ_rel at every layer of real prompts, against a vectorised SciPy loop over the layers."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from layeratlas.geometry import four_point, hyperbolicity

from .inputs import SMOL, model_and_tokenizer, prompt_sets
from .timing import agreement, compare, timed


def with_scipy(states):
    a, b, c, d = four_point._distinct_quadruples(states.shape[1], 2000, 0)
    found = []
    for layer in states:
        D = squareform(pdist(layer))
        sums = np.sort([D[a, b] + D[c, d], D[a, c] + D[b, d], D[a, d] + D[b, c]], axis=0)
        found.append((sums[2] - sums[1]).max() / 2 / D.max())
    return found


def main(data):
    model, tokenizer = model_and_tokenizer(SMOL)
    totals = np.zeros(2)
    for domain, prompts in prompt_sets(data, 25):
        stacks = list(model.all_states(tokenizer.encode(prompts)))
        ours, found = timed(lambda s=stacks: [hyperbolicity(X, device="cpu").delta_rel for X in s])
        theirs, expected = timed(lambda s=stacks: [with_scipy(X) for X in s])
        work = (
            f"{len(stacks)} {domain} prompts of {np.mean([X.shape[1] for X in stacks]):.0f} tokens"
        )
        compare(work, ours, "SciPy", theirs, agreement(found, expected, 1e-6))
        totals += ours, theirs
    compare("All of them", totals[0], "SciPy", totals[1])

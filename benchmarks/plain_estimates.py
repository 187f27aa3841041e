"""Run in DADApy's environment: the estimating half of a plain script for an ID study."""

import json
import sys
from pathlib import Path

import numpy as np
import skdim

from .timing import timed
from .with_dadapy import after_a_search

SCALES = (16, 32, 64, 128)


def estimate(X):
    mle = [skdim.id.MLE().fit(X, n_neighbors=k, n_jobs=-1).dimension_ for k in SCALES]
    return [*after_a_search(X, max(SCALES)), *mle]


if __name__ == "__main__":
    conditions = [np.load(path) for path in sorted(Path(sys.argv[1]).glob("*.npy"))]
    # Layer 0 is all duplicates, for which neither library has an answer.
    print(json.dumps(timed(lambda: [[estimate(X) for X in c[1:]] for c in conditions], 1)))

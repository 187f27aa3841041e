"""Run in DADApy's environment: GRIDE to k = 512 on a .npy file, the fastest documented way."""

import json
import os
import sys

import dadapy
import numpy as np

from .timing import timed


def after_a_search(X, k=512):
    data = dadapy.IdEstimation(X, maxk=k, n_jobs=os.cpu_count())
    data.compute_distances(k)
    return data.return_id_scaling_gride(range_max=k)[0][3:]


def directly(X):
    # One job leaves all cores to BLAS, which then computes only half of the Gram matrix.
    return dadapy.IdEstimation(X, maxk=2, n_jobs=1).return_id_scaling_gride(range_max=512)[0][3:]


if __name__ == "__main__":
    X = np.load(sys.argv[1])
    # The direct way sorts whole rows, and wins only on wide or few points.
    ways = [after_a_search] + [directly] * (X.shape[1] > 1000 or len(X) <= 2000)
    seconds, dimensions = min(
        (timed(lambda way=way: way(X), 3 if X.size < 1e7 else 1) for way in ways),
        key=lambda found: found[0],
    )
    print(json.dumps([seconds, dimensions.tolist()]))

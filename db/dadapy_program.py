"""A program for DADApy's own Python: for each k on its input, GRIDE of the file that it is given.

DADApy runs on Python 3.12 at most, so this file imports nothing from LayerAtlas.
"""

import sys
from contextlib import redirect_stdout

import numpy as np
from dadapy import IdEstimation  # pyright: ignore[reportMissingImports]


def gride(points: np.ndarray, k: int) -> float:
    data = IdEstimation(points, maxk=k)
    data.compute_distances(maxk=k)
    ratios = data.distances[:, k] / data.distances[:, k // 2]
    # return_id_scaling_gride calls this for each power of two, and k need not be one.
    return float(data._compute_id_gride_single_scale(1e-3, 1e5, ratios, k // 2, k, 1e-7)[0])


if __name__ == "__main__":
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):
            dimension = gride(np.load(sys.argv[1]), int(line))
        print(dimension, flush=True)

"""DADApy needs NumPy 1.26, so it answers from its own environment, which `make test` sets up."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clouds import MANIFOLDS, manifold, real_states

from layeratlas.geometry import intrinsic_dimension

REFERENCE = Path(__file__).parents[2] / ".venv-reference"
SCALES = [2, 4, 8, 16, 32, 64, 128, 256, 512]
PROGRAM = """
import json, sys, dadapy, numpy
from layeratlas.geometry import intrinsic_dimension
found = {}
for name, X in numpy.load(sys.argv[1]).items():
    ids, errors, _ = dadapy.IdEstimation(X).return_id_scaling_gride(range_max=512)
    ours = intrinsic_dimension(X, [2**j for j in range(1, 10)], "gride")["dimension"]
    found[name] = [ids.tolist(), errors.tolist(), ours.tolist()]
print(json.dumps(found))
"""


@pytest.mark.skipif(
    not (REFERENCE / ".ready").exists(), reason="DADApy is not set up: run `make reference`"
)
def test_gride_equals_dadapy_on_manifolds_and_real_states(tmp_path):
    cases = {name: manifold(name, 1500) for name in MANIFOLDS}
    cases |= {f"layer {layer}": real_states()[layer] for layer in range(1, 7)}
    np.savez(tmp_path / "cases.npz", **cases)
    printed = subprocess.check_output(
        [REFERENCE / "bin/python", "-c", PROGRAM, tmp_path / "cases.npz"]
    )
    answers = json.loads(printed)
    assert answers.keys() == cases.keys()
    for name, (dimensions, errors, on_old_numpy) in answers.items():
        ours = intrinsic_dimension(cases[name], SCALES, "gride")
        np.testing.assert_allclose(ours["dimension"], dimensions, rtol=1e-4, err_msg=name)
        np.testing.assert_allclose(ours["error"], errors, rtol=1e-4, err_msg=name)
        np.testing.assert_allclose(on_old_numpy, dimensions, rtol=1e-4, err_msg=name)

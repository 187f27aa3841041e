import json
import subprocess

import numpy as np
from clouds import MANIFOLDS, manifold, real_states

from layeratlas.geometry import intrinsic_dimension

SCALES = [2, 4, 8, 16, 32, 64, 128, 256, 512]
PROGRAM = """
import json, sys, dadapy, numpy
found = {}
for name, X in numpy.load(sys.argv[1]).items():
    ids, errors, _ = dadapy.IdEstimation(X).return_id_scaling_gride(range_max=512)
    found[name] = [ids.tolist(), errors.tolist()]
print(json.dumps(found))
"""


def test_gride_equals_dadapy_on_manifolds_and_real_states(tmp_path, dadapy_python):
    cases = {name: manifold(name, 1500) for name in MANIFOLDS}
    cases |= {f"layer {layer}": real_states()[layer] for layer in range(1, 7)}
    np.savez(tmp_path / "cases.npz", **cases)
    printed = subprocess.check_output([dadapy_python, "-c", PROGRAM, tmp_path / "cases.npz"])
    answers = json.loads(printed)
    assert answers.keys() == cases.keys()
    for name, (dimensions, errors) in answers.items():
        ours = intrinsic_dimension(cases[name], SCALES, "gride")
        np.testing.assert_allclose(ours["dimension"], dimensions, rtol=1e-4, err_msg=name)
        np.testing.assert_allclose(ours["error"], errors, rtol=1e-4, err_msg=name)

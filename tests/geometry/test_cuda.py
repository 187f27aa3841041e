"""The torch path gives NumPy's answers: on CUDA where it is there, and always on torch's CPU."""

import numpy as np
import pytest
import torch
from clouds import manifold

from layeratlas.geometry import dimension, four_point, same_word
from layeratlas.geometry.devices import Cpu, Cuda, choose_device

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def on_both(request, monkeypatch):
    def run(function):
        found = []
        for device in (Cuda(request.param), Cpu()):
            for module in (dimension, four_point, same_word):
                monkeypatch.setattr(module, "choose_device", lambda _, device=device: device)
            found.append(function())
        return found

    monkeypatch.setattr(Cuda, "tile_bytes", 2400)
    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    yield run
    assert matmul.fp32_precision == "tf32"
    matmul.fp32_precision = before


@pytest.mark.parametrize("apart", [0, 3, 1e4])
def test_dimension_and_same_word_fraction(on_both, apart):
    words = np.arange(1500) % 5
    X = np.float32(manifold("cube", 1500) + apart * manifold("gaussian", 5)[words])
    X[0] = X[1] * np.float32(1 + 1e-6)
    estimators = ["gride", "mle", "twonn"]
    ours, plain = on_both(lambda: dimension.intrinsic_dimension(X, estimators=estimators))
    np.testing.assert_allclose(ours["dimension"], plain["dimension"], rtol=1e-4)
    np.testing.assert_allclose(*on_both(lambda: same_word.same_word_fraction(X, words)), atol=1e-4)


@pytest.mark.parametrize("distance", four_point.DISTANCES)
@pytest.mark.parametrize("count", [12, 90])
def test_hyperbolicity(on_both, distance, count, monkeypatch):
    monkeypatch.setattr(Cuda, "block_elements", 500)
    X = np.random.default_rng(0).normal(size=(4, count, 16)).astype(np.float32)
    ours, plain = on_both(lambda: four_point.hyperbolicity(X, distance=distance, controls=True))
    for field in ("delta_rel", "diameter", "lower_gap", "null_delta_rel"):
        np.testing.assert_allclose(getattr(ours, field), getattr(plain, field), rtol=1e-6)


@needs_gpu
def test_cuda_is_the_default():
    assert isinstance(choose_device(None), Cuda)

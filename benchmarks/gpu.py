"""CUDA against this machine's CPU, and extraction on random weights of Qwen3-8B's shape."""

import numpy as np
import torch
import transformers

from layeratlas.geometry import hyperbolicity, intrinsic_dimension, same_word_fraction
from layeratlas.pipeline.checkpoints import Checkpoint
from layeratlas.pipeline.model import LanguageModel
from layeratlas.pipeline.plan import matrix_product_speed

from .timing import agreement, compare, timed


def on_both(work, function):
    ours, found = timed(lambda: function("cuda"))
    theirs, expected = timed(lambda: function("cpu"), 2)
    compare(work, ours, "the CPU", theirs, agreement(found, expected, 1e-4))


def geometry():
    rng = np.random.default_rng(0)
    for shape in [(10_000, 576), (10_000, 4096), (100_000, 576)]:
        X = rng.standard_normal(shape, np.float32)
        on_both(f"ID of {shape}", lambda d, X=X: intrinsic_dimension(X, device=d)["dimension"])
    words = np.arange(10_000) % 78
    X = rng.standard_normal((10_000, 4096), np.float32)
    X += rng.standard_normal((78, 4096), np.float32)[words] / 4
    on_both("Same-word fraction of (10000, 4096)", lambda d: same_word_fraction(X, words, device=d))
    for tokens in (22, 140, 650):
        X = rng.standard_normal((37, tokens, 4096), np.float32)
        on_both(
            f"δ_rel's null of {X.shape}",
            lambda d, X=X: hyperbolicity(X, controls=True, device=d).null_delta_rel,
        )


def extraction():
    config = transformers.Qwen3Config(
        hidden_size=4096, intermediate_size=12288, num_hidden_layers=36, num_key_value_heads=8
    )
    with torch.device("cuda"):
        network = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()
    checkpoint = Checkpoint("random", "", "", True, False, "float32", True)
    model = LanguageModel(checkpoint, "cuda", network)
    rng = np.random.default_rng(0)
    sizes = np.sort(rng.normal(115, 5, 280).astype(int))
    sequences = [rng.integers(1000, size=size).tolist() for size in sizes]
    seconds, states = timed(lambda: model.last_states(sequences), 1)
    weights = sum(p.numel() for p in network.model.layers.parameters())
    speed, peak = 2 * weights * sizes.sum() / seconds, matrix_product_speed("cuda")
    print(
        f"  Extraction: {len(sequences) / seconds:.0f} samples a second; "
        f"{speed / 1e12:.0f} of {peak / 1e12:.0f} TFLOP/s; {speed / peak:.0%}"
    )
    torch.cuda.empty_cache()
    room = (torch.cuda.memory_reserved() + 8e8) / torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction(room)
    squeezed = model.last_states(sequences[:36])
    difference = np.abs(squeezed - states[:, :36]).max() / np.abs(squeezed).max()
    assert torch.cuda.memory_stats()["num_ooms"] and difference < 1e-4
    print(f"  With 0.8 GB to spare the batch shrinks; states within {difference:.0e}")


def main(data):
    if not torch.cuda.is_available():
        print("  skipped: no CUDA GPU")
        return
    print(f"  {torch.cuda.get_device_name()}")
    geometry()
    extraction()

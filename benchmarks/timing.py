"""Timing, and printing a comparison."""

import subprocess
import sys
from time import perf_counter

import numpy as np


def timed(function, repeats=3):
    """The best time of a few calls, and the result."""
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        result = function()
        seconds.append(perf_counter() - start)
    return min(seconds), result


def command(*arguments, folder=None):
    """Run `layeratlas` as a user does."""
    program = [sys.executable, "-m", "layeratlas.app.cli", *map(str, arguments)]
    subprocess.run(program, cwd=folder, check=True, capture_output=True)


def agreement(ours, theirs, tolerance):
    """Stop unless the answers agree."""
    np.testing.assert_allclose(ours, theirs, rtol=tolerance)
    return f"answers within {np.max(np.abs(np.divide(ours, theirs) - 1)):.0e}"


def compare(work, ours, peer, theirs, remark=""):
    print(
        f"  {work}: {ours:.3g} s; {peer} {theirs:.3g} s; {theirs / ours:.1f}x  {remark}", flush=True
    )

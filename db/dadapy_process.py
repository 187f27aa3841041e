"""Asking DADApy, which needs an older Python and NumPy, in a process of its own."""

from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

import numpy as np

type Gride = Callable[[np.ndarray, int], float]


@contextmanager
def dadapy_gride(python: Path) -> Generator[Gride]:
    """One process serves every call, because DADApy takes seconds to import."""
    with TemporaryDirectory() as folder:
        file, log = Path(folder, "points.npy"), Path(folder, "log")
        command = [python.absolute(), "-I", Path(__file__).with_name("dadapy_program.py"), file]
        with (
            log.open("wb") as errors,
            Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=errors) as process,
        ):

            def gride(points: np.ndarray, k: int) -> float:
                assert process.stdin and process.stdout
                np.save(file, points)
                with suppress(BrokenPipeError):
                    process.stdin.write(b"%d\n" % k)
                if answer := process.stdout.readline():
                    return float(answer)
                cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise ValueError(f"{python} could not run DADApy: {cause or 'it gave no answer'}")

            yield gride

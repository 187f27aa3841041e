"""Where tasks run: in this process, or on a Dask cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from .progress import say
from .work import Bench, Task

Executor = Callable[[Bench, Sequence[Task]], Iterator[Task]]
"""Runs tasks, and yields each when it is done."""


@contextmanager
def executor(scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        yield _here
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            '--scheduler needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            say("The cluster has no worker yet. Waiting for one.")
        yield partial(_on_cluster, client)


def _here(bench: Bench, tasks: Sequence[Task]) -> Iterator[Task]:
    for task in tasks:
        bench.run(task)
        yield task


def _on_cluster(client: Any, bench: Bench, tasks: Sequence[Task]) -> Iterator[Task]:
    from distributed import as_completed

    # Inside a partial, Dask does not search a task's token lists for other tasks.
    running = {client.submit(partial(bench.run, task), pure=False): task for task in tasks}
    try:
        for future in as_completed(running, loop=client.loop):
            future.result()
            yield running.pop(future)
    finally:
        client.cancel(list(running))

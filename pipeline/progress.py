"""Progress and time left: a bar on a terminal, and a line now and then in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LOG_EVERY_SECONDS = 30
_console = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(message: str) -> None:
    _console.print(message, soft_wrap=True)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


@contextmanager
def stage(name: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of `total` that is done."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=_console,
        transient=True,
        disable=not _console.is_terminal,
        speed_estimate_period=900,
    )
    task = bar.add_task(name, total=total)
    bar.advance(task, 1e-9)  # rich measures speed between updates, so it needs one at the start.
    started, logged, done = monotonic(), float("-inf"), 0.0

    def advance(amount: float) -> None:
        nonlocal logged, done
        done += amount
        bar.advance(task, amount)
        now = monotonic()
        if bar.disable and 0 < done < total and now - logged > _LOG_EVERY_SECONDS:
            logged = now
            say(
                f"{name}: {done / total:.0%}, {duration((now - started) * (total / done - 1))} left"
            )

    with bar:
        yield advance
    say(f"{name}: done in {duration(monotonic() - started)}")

"""Running a study: compute the units that are not finished, then publish."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..db.files import disk_is_full, locked
from ..db.holdings import has_labels, published
from ..db.locations import kept_states
from ..db.publish import publish
from ..db.store import Store
from .checkpoints import model_name
from .executors import Executor, executor
from .progress import say, stage
from .study import Study
from .units import Failure, Folders, expand
from .work import Bench, Unit


@dataclass(frozen=True)
class Outcome:
    computed: int
    reused: int
    failures: list[Failure]


def run_study(
    study: Study,
    store: Path,
    folders: Folders,
    *,
    start_from: Path | None = None,
    device: str | None = None,
    scheduler: str | None = None,
) -> Outcome:
    current = store if store.exists() else start_from
    scratch = folders.scratch(study)
    with locked(scratch):
        # An unusable store is refused now, and not after hours of work.
        held = Store(current) if current else None
        expanded = expand(study, folders)
        units = expanded.units
        in_store = published(held, [unit.part for unit in units]) if held else set()
        to_compute = [
            unit
            for unit in units
            if not (unit.part in in_store or folders.part(unit.part.key).exists())
            or (
                unit.keep_states and not (kept_states(store, unit.part.key) / "states.npy").exists()
            )
        ]
        failed = _compute_all(to_compute, store, folders, scratch, device, scheduler)
        failures = expanded.failures + [
            Failure(unit.title, cause) for unit, cause in failed.items()
        ]

        fresh = {
            unit.part: path
            for unit in units
            if unit.part not in in_store and (path := folders.part(unit.part.key)).exists()
        }
        descriptions = {study.name: study.description}
        labels = {
            name: (model.family, model.specialisation)
            for model in study.models
            if (name := model_name(model, folders.data)) in {p.model for p in [*in_store, *fresh]}
        }
        settled = held and store.exists() and has_labels(held, descriptions, labels)
        if fresh or (in_store and not settled):
            publish(store, fresh, descriptions=descriptions, labels=labels, start_from=start_from)
        _clear_scratch(scratch, keep={unit.part.key for unit in failed})
    return Outcome(len(to_compute) - len(failed), len(units) - len(to_compute), failures)


def _compute_all(
    units: list[Unit],
    store: Path,
    folders: Folders,
    scratch: Path,
    device: str | None,
    scheduler: str | None,
) -> dict[Unit, str]:
    """Compute each unit. One that fails is returned with the cause, and stops no other."""
    failed: dict[Unit, str] = {}
    if not units:
        return failed
    _clear_scratch(scratch, keep={unit.part.key for unit in units})
    if device is not None and scheduler is None:
        from .model import pick_device

        pick_device(device)
    with executor(scheduler) as execute:
        for design in dict.fromkeys(unit.design for unit in units if unit.design):
            design.check()
        for number, unit in enumerate(units, start=1):
            say(f"[{number}/{len(units)}] {unit.title}")
            bench = Bench(scratch / unit.part.key, unit.checkpoint, device)
            try:
                _compute(unit, bench, execute, folders.part(unit.part.key), store)
            except Exception as error:  # Other units may be sound, whatever went wrong here.
                if disk_is_full(error):
                    raise
                named = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
                failed[unit] = f"{named}{error}"
                say(f"  failed: {failed[unit]}")
    return failed


def _compute(unit: Unit, bench: Bench, execute: Executor, part: Path, store: Path) -> None:
    work = unit.lay_out()
    for remark in work.remarks:
        say(f"  {remark}")
    bench.folder.mkdir(parents=True, exist_ok=True)
    for name, tasks in work.stages.items():
        left = [task for task in tasks if not (bench.folder / task.output).exists()]
        resumed = f" (resuming after {len(tasks) - len(left)} of {len(tasks)})" * (
            len(left) < len(tasks)
        )
        with stage(f"  {name}{resumed}", sum(task.size for task in left)) as advance:
            for task in execute(bench, left):
                advance(task.size)
    if unit.keep_states and work.keep:
        work.keep(bench.folder, kept_states(store, unit.part.key))
    if not part.exists():
        bench.assemble(work, part)
    shutil.rmtree(bench.folder)


def _clear_scratch(scratch: Path, *, keep: set[str]) -> None:
    """Remove a study's scratch files, except those that the units in `keep` can resume from."""
    for folder in scratch.glob("*"):
        if folder.name not in keep or not any(folder.iterdir()):
            shutil.rmtree(folder)
    if scratch.exists() and not any(scratch.iterdir()):
        scratch.rmdir()

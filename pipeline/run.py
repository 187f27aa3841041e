"""Running a study: compute the units that are not finished, then publish."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..db.files import disk_is_full, locked
from ..db.holdings import has_labels, parts_of
from ..db.locations import kept_states
from ..db.parts import Part
from ..db.publish import publish
from ..db.store import Store
from .checkpoints import model_name
from .executors import Executor, executor
from .progress import say, stage
from .study import Study
from .units import Failure, Folders, expand
from .work import Bench, Unit
lazy from .model import pick_device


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
    scratch = folders.scratch(study)
    with locked(scratch, waiting=lambda: say(f"Waiting for another run of {study.name} to end.")):
        # An unusable store is refused now, and not after hours of work.
        current = store if store.exists() else start_from
        held = parts_of(Store(current), study.name) if current else set()
        expanded = expand(study, folders)
        to_compute = [
            unit
            for unit in expanded.units
            if not (unit.part in held or folders.part(unit.part.key).exists())
            or (
                unit.keep_states and not (kept_states(store, unit.part.key) / "states.npy").exists()
            )
        ]
        # A model that cannot be found just now has no units, and may own any scratch folder.
        if not expanded.failures:
            _clear_scratch(scratch, keep={unit.scratch_key for unit in to_compute})
        failed = _compute_all(to_compute, store, folders, scratch, device, scheduler)
        _publish(study, [unit.part for unit in expanded.units], held, store, folders, start_from)
    failures = expanded.failures + [Failure(unit.title, cause) for unit, cause in failed.items()]
    return Outcome(len(to_compute) - len(failed), len(expanded.units) - len(to_compute), failures)


def _publish(
    study: Study,
    listed: list[Part],
    held: set[Part],
    store: Path,
    folders: Folders,
    start_from: Path | None,
) -> None:
    """Bring the store up to date with the study, unless it is."""
    paths = {part: folders.part(part.key) for part in listed if part not in held}
    fresh = {part: path for part, path in paths.items() if path.exists()}
    present = {part.model for part in listed if part in held or part in fresh}
    descriptions = {study.name: study.description}
    labels = {
        name: (model.family, model.specialisation)
        for model in study.models
        if (name := model_name(model, folders.data)) in present
    }
    settled = (
        store.exists()
        and {(part, part.source) for part in held} == {(part, part.source) for part in listed}
        and has_labels(Store(store), descriptions, labels)
    )
    if settled or not present:
        return
    publish(
        store, fresh, listed=listed, descriptions=descriptions, labels=labels, start_from=start_from
    )
    if removed := held - parts_of(Store(store), study.name):
        models = ", ".join(sorted({part.model for part in removed}))
        say(f"Removed {len(removed)} stale units of {study.name} from the store: {models}")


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
    if device is not None and scheduler is None:
        pick_device(device)
    with executor(scheduler) as execute:
        for design in dict.fromkeys(unit.design for unit in units if unit.design):
            design.check()
        for number, unit in enumerate(units, start=1):
            say(f"[{number}/{len(units)}] {unit.title}")
            bench = Bench(scratch / unit.scratch_key, unit.checkpoint, device)
            try:
                _compute(unit, bench, execute, folders.part(unit.part.key), store)
            except Exception as error:  # Other units may be sound, whatever went wrong here.
                if disk_is_full(error):
                    raise
                named = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
                failed[unit] = f"{named}{error}"
                say(f"  failed: {failed[unit]}")
            if all(other.scratch_key != unit.scratch_key for other in [*failed, *units[number:]]):
                shutil.rmtree(bench.folder)
            with suppress(OSError):  # Only if it is empty: a failed unit's chunks serve a retry.
                bench.folder.rmdir()
            with suppress(OSError):
                scratch.rmdir()
    return failed


def _compute(unit: Unit, bench: Bench, execute: Executor, part: Path, store: Path) -> None:
    work = unit.lay_out()
    for remark in work.remarks:
        say(f"  {remark}")
    bench.folder.mkdir(parents=True, exist_ok=True)
    for name, tasks in work.stages.items():
        left = [task for task in tasks if not (bench.folder / task.output).exists()]
        done = len(tasks) - len(left)
        resumed = f" ({done} of {len(tasks)} tasks are already done)" * bool(done)
        with stage(f"  {name}{resumed}", sum(task.size for task in left)) as advance:
            for task in execute(bench, left):
                advance(task.size)
    if unit.keep_states and work.keep:
        work.keep(bench.folder, kept_states(store, unit.part.key))
    if not part.exists():
        bench.assemble(work, part)
    for name in work.spent:
        (bench.folder / name).unlink(missing_ok=True)


def _clear_scratch(scratch: Path, *, keep: set[str]) -> None:
    """Remove a study's scratch files, except those that the units in `keep` can resume from."""
    for folder in scratch.glob("*"):
        if folder.name not in keep:
            shutil.rmtree(folder)
    with suppress(OSError):
        scratch.rmdir()

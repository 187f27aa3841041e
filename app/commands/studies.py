"""Working with studies: run, plan and status."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from .common import StoreOption, messages, open_store, output
lazy from ...db.holdings import contents, parts_of
lazy from ...db.locations import writable_store
lazy from ...pipeline.plan import plan_study
lazy from ...pipeline.run import run_study
lazy from ...pipeline.study import Study
lazy from ...pipeline.study_file import load_study
lazy from ...pipeline.units import Failure, Folders, expand
lazy from .study_tables import print_contents, print_lacking, print_plan

commands = typer.Typer()

_STUDY_HELP = "A TOML file, or a preset's name such as demo."
StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help=_STUDY_HELP)]
DataOption = Annotated[
    Path, typer.Option(metavar="DIR", help="The folder that the study's paths start from.")
]
WorkOption = Annotated[
    Path, typer.Option(metavar="DIR", help="For tagged corpora, finished parts and scratch files.")
]
DeviceOption = Annotated[
    str | None, typer.Option(help="cuda, cuda:1, mps or cpu. By default the first that is there.")
]
_WORK_DIR = Path(".layeratlas")


@commands.command()
def run(
    study: StudyArgument,
    db: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The store to publish to. By default ./atlas.duckdb, which starts as a copy of "
            "the shipped atlas.",
        ),
    ] = None,
    data_dir: DataOption = Path(),
    work_dir: WorkOption = _WORK_DIR,
    device: DeviceOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Compute a study and publish its results. The same command resumes it."""
    loaded, folders = _load(study, data_dir, work_dir)
    store, start_from = writable_store(db)
    try:
        outcome = run_study(
            loaded, store, folders, start_from=start_from, device=device, scheduler=scheduler
        )
    except KeyboardInterrupt:
        messages.print("Interrupted. Finished work is kept, and the same command resumes.")
        raise typer.Exit(130) from None
    if outcome.computed or outcome.reused:
        output.print(
            f"{loaded.name}: {outcome.computed} computed, {outcome.reused} already finished. "
            f"Browse the results with: layeratlas serve --db {store}",
            soft_wrap=True,
        )
    _end(outcome.failures)


@commands.command()
def plan(
    study: StudyArgument,
    data_dir: DataOption = Path(),
    work_dir: WorkOption = _WORK_DIR,
    device: DeviceOption = None,
) -> None:
    """Show a study's conditions, regimes, size and rough time. Tags its corpus, runs no model."""
    loaded, folders = _load(study, data_dir, work_dir)
    planned = plan_study(loaded, folders, device)
    print_plan(loaded, planned)
    _end(planned.failures)


@commands.command()
def status(
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help=_STUDY_HELP)] = None,
    db: StoreOption = None,
    data_dir: DataOption = Path(),
    work_dir: WorkOption = _WORK_DIR,
) -> None:
    """Show what a store holds, and what it still lacks of a study."""
    store = open_store(db)
    print_contents(contents(store))
    if study is not None:
        loaded, folders = _load(study, data_dir, work_dir)
        expanded = expand(loaded, folders)
        in_store = parts_of(store, loaded.name) & {unit.part for unit in expanded.units}
        print_lacking(loaded, expanded.units, in_store, folders)
        _end(expanded.failures)


def _load(study: str, data_dir: Path, work_dir: Path) -> tuple[Study, Folders]:
    """A study and its folders. Call it before using the rest of the pipeline."""
    needed = ["torch", "transformers", "spacy", "conllu", "regex", "datasets"]
    if missing := [name for name in needed if find_spec(name) is None]:
        raise ValueError(
            f"Studies need {', '.join(missing)}. In the project's folder, run: "
            'pip install ".[pipeline]"'
        )
    return load_study(study), Folders(data_dir.absolute(), work_dir.absolute())


def _end(failures: list[Failure]) -> None:
    for failure in failures:
        messages.print(f"Failed: {failure.what}: {failure.cause}", style="red")
    if failures:
        raise typer.Exit(1)

"""Expanding a study into units, each named by a hash of everything that decides its numbers."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from ..db.files import digest
from ..db.parts import Part
from . import dimension_work, prompt_work
from .checkpoints import Checkpoint, find_checkpoint, model_name
from .designs import Design, Draw, DrawnDesign, GroupDesign
from .prompts import read_prompts
from .sources import describe
from .study import Dimension, Hyperbolicity, Study
from .work import Unit

METHOD_VERSION = 1
"""Raise it with any change to the code that changes results, so that they are recomputed."""
# More partitions would share more samples, and hold more of them on the scratch disk.
_EXTRACTED_TOGETHER = 5


@dataclass(frozen=True)
class Folders:
    data: Path
    work: Path

    def part(self, key: str) -> Path:
        return self.work / "parts" / f"{key}.parquet"

    def scratch(self, study: Study) -> Path:
        return self.work / "scratch" / digest(study.name)


@dataclass(frozen=True)
class Failure:
    what: str
    cause: str


@dataclass(frozen=True)
class Expansion:
    designs: list[Design]
    units: list[Unit]
    """Model by model, so that each is loaded once."""
    failures: list[Failure]
    """The models that cannot be found."""


def expand(study: Study, folders: Folders) -> Expansion:
    """Read a study's data and find its models. Nothing is tagged or run."""
    names = [model_name(model, folders.data) for model in study.models]
    if shared := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two models are called {shared[0]}. Give each a name of its own.")
    designs = list(_designs(study, folders))
    sets = study.hyperbolicity.prompts if study.hyperbolicity else ()
    prompts = [read_prompts(source, folders.data) for source in sets]
    units: list[Unit] = []
    failures = []
    for model, name in zip(study.models, names, strict=True):
        try:
            checkpoint = find_checkpoint(model, study, folders.data)
        except ValueError as error:
            failures.append(Failure(name, str(error)))
            continue
        if study.dimension:
            units += _dimension_units(study, study.dimension, designs, checkpoint)
        if study.hyperbolicity:
            units += _prompt_units(study, study.hyperbolicity, prompts, checkpoint, folders.data)
    return Expansion(designs, units, failures)


def _designs(study: Study, folders: Folders) -> Iterator[Design]:
    if (section := study.dimension) is None:
        return
    for corpus in section.corpora:
        if section.design == "groups":
            yield GroupDesign(corpus, folders.data)
        else:
            yield DrawnDesign(section, corpus, study.seed, folders.data, folders.work / "tags")


def _dimension_units(
    study: Study, section: Dimension, designs: list[Design], checkpoint: Checkpoint
) -> Iterator[Unit]:
    # These settings add or remove units, but change none.
    lists = {"corpora", "word_classes", "partitions", "vocabulary_seeds", "keep_states"}
    settings = section.model_dump(exclude=lists | section.unused_settings())
    if section.design == "levels":
        settings["levels"] = section.levels_at(section.total)
    for design in designs:
        data = {"domain": design.corpus.domain, "data_key": design.data_key}
        data |= {"kind": "dimension", "source": design.source}
        for draws in _together(design.draws()):
            parts = [_part(study, checkpoint, settings, asdict(draw), **data) for draw in draws]
            scratch_key = digest([part.key for part in parts])
            for own, part in enumerate(parts):
                work = partial(dimension_work.lay_out, section, design, draws, own, checkpoint)
                yield Unit(part, checkpoint, work, scratch_key, design, section.keep_states)


def _together(draws: list[Draw]) -> Iterator[tuple[Draw, ...]]:
    """Runs of partitions of the same conditions."""

    def run_of(draw: Draw) -> Draw:
        return replace(draw, partition_id=draw.partition_id // _EXTRACTED_TOGETHER)

    return (tuple(run) for _, run in groupby(draws, run_of))


def _prompt_units(
    study: Study,
    section: Hyperbolicity,
    prompts: list[dict[str, str]],
    checkpoint: Checkpoint,
    data_dir: Path,
) -> Iterator[Unit]:
    for source, texts in zip(section.prompts, prompts, strict=True):
        part = _part(
            study,
            checkpoint,
            section.model_dump(exclude={"prompts"}),
            {"design": "generation" if section.new_tokens else "prompts"},
            kind="hyperbolicity",
            domain=source.domain,
            data_key=digest(texts),
            source=describe(source, data_dir),
        )
        work = partial(prompt_work.lay_out, section, texts, study.seed, checkpoint)
        yield Unit(part, checkpoint, work, part.key)


def _part(
    study: Study,
    checkpoint: Checkpoint,
    settings: dict[str, Any],
    draw: dict[str, Any],
    **data: Any,
) -> Part:
    """The names of the study, model and domain are not hashed: a part on disk serves any."""
    shared = study.model_dump(include={"seed", "dtype", "final_norm"})
    settings = settings | shared | {"method_version": METHOD_VERSION}
    # The order of a list of scales, estimators or distances decides nothing.
    settings = {k: sorted(v) if isinstance(v, tuple) else v for k, v in settings.items()}
    return Part(
        key=digest(settings, data["data_key"], checkpoint.revision, draw),
        study=study.name,
        model=checkpoint.name,
        settings_key=digest(settings),
        revision=checkpoint.revision,
        settings=json.dumps(settings),
        dtype=study.dtype,
        final_norm=study.final_norm,
        **draw,
        **data,
    )

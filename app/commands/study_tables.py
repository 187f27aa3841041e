"""What plan and status print."""

from typing import Any

import pandas as pd
from rich.filesize import decimal

from ...db.parts import Part
from ...geometry.regimes import regime_shares
from ...pipeline.progress import duration
from .printing import print_lines, print_table
lazy from ...pipeline.plan import Conditions, Plan
lazy from ...pipeline.study import Study
lazy from ...pipeline.units import Folders
lazy from ...pipeline.work import Unit


def print_plan(study: Study, plan: Plan) -> None:
    scales = sorted(study.dimension.k) if study.dimension else []
    for found in plan.conditions:
        _print_conditions(found, scales)
    rows = [
        [
            forecast.units[0].series,
            len(forecast.units),
            f"{forecast.samples:,}",
            f"{forecast.tokens:,}",
            decimal(forecast.scratch_bytes),
            duration(forecast.seconds),
        ]
        for forecast in plan.forecasts
    ]
    print_table(["work", "units", "samples", "tokens", "scratch disk", "time"], rows)
    print_lines(f"{f.units[0].title}: {remark}" for f in plan.forecasts for remark in f.remarks)
    disk = max((forecast.scratch_bytes for forecast in plan.forecasts), default=0)
    disk += sum(forecast.kept_bytes for forecast in plan.forecasts)
    seconds = sum(forecast.seconds for forecast in plan.forecasts)
    print_lines([f"In all: roughly {duration(seconds)} on {plan.device}, {decimal(disk)} of disk."])


def _print_conditions(found: Conditions, scales: list[int]) -> None:
    rows = [
        [
            f"{len(counts):,}",
            f"{counts[0]:,}" if counts.min() == counts.max() else f"{counts.min()}-{counts.max()}",
            *(regime_shares(counts, k).name if k < counts.sum() else "too few" for k in scales),
        ]
        for counts in found.counts
    ]
    draw = found.draw
    title = f"{found.domain} supplies {draw.word_class}, {draw.design}, N = {draw.total:,}"
    print_lines([title], "bold")
    print_table(["n", "m", *(f"k = {k}" for k in scales)], rows)


def print_contents(contents: pd.DataFrame) -> None:
    if contents.empty:
        print_lines(["The store holds no results."])
    for study, held in contents.groupby("study"):
        print_lines([f"Study {study}"], "bold")
        print_lines(f"  {_holding(row)}" for row in held.to_dict("records"))


def _holding(row: dict[Any, Any]) -> str:
    details = [row["design"], row["domains"]]
    if pd.notna(row["total"]):
        details += [
            row["word_classes"],
            f"N = {row['total']:,}",
            f"partitions: {row['partitions']}",
        ]
    details += [row["dtype"], row["computed"]]
    return f"{row['model']}: {'; '.join(filter(pd.notna, details))}"


def print_lacking(study: Study, units: list[Unit], in_store: set[Part], folders: Folders) -> None:
    print_lines([f"The store has {len(in_store)} of the {len(units)} units of {study.name}."])
    started = {folder.name for folder in folders.scratch(study).glob("*")}
    for unit in units:
        if unit.part in in_store:
            continue
        if folders.part(unit.part.key).exists():
            state = "Computed, not published"
        else:
            state = "Started" if unit.scratch_key in started else "Lacking"
            started.discard(unit.scratch_key)
        print_lines([f"{state}: {unit.title}"])

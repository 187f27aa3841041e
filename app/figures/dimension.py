"""Intrinsic dimension and the same-word fraction across layers."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...db import analysis
from ...db.analysis import IdSeries
from ...db.catalogue import vocabularies
from ...db.store import Store
from ..charts import dimension as charts
from ..charts.parts import HEIGHT
from .figure import Figure
from .words import across_regimes, layer_text, missing, named, scale_text, short_names, subject

CLASS_DESIGNS = {
    "naive": "Naive: words as they come",
    "matched": "Matched: the same n and m in each class",
    "groups": "Groups of texts",
}
_UNEQUAL = "These groups differ in N, and ID changes with N. Match them before you compare them."
_CHANCE = "Dashed: chance, if words did not cluster."


def curves_at(store: Store, series: Any, estimator: str | None, **fixed: Any) -> Any:
    """The rows of `id_curves` whose columns have these values. None leaves a column free."""
    return where(analysis.id_curves(store, series, estimator=estimator), **fixed)


def where(data: Any, **fixed: Any) -> Any:
    for column, value in fixed.items():
        data = data if value is None else data[data[column] == value]
    return data


def by_vocabulary(store: Store, series: IdSeries, estimator: str, k: int | None) -> Figure:
    data = curves_at(store, series, estimator, k=k)
    about = subject(store, series, scale_text(estimator, k))
    return _regime_figure(store, "ID for each number of words", about, data, "n")


def by_scale(store: Store, series: IdSeries, estimator: str, n: int | None) -> Figure:
    data = curves_at(store, series, estimator, n=n)
    about = subject(store, series, named(estimator), _words_text(n))
    return _regime_figure(store, "ID at each scale", about, data, "k")


def one_condition(
    store: Store, series: IdSeries, estimator: str, k: int | None, n: int | None, height: int
) -> Figure:
    data = curves_at(store, series, estimator, k=k, n=n)
    about = subject(store, series, scale_text(estimator, k))
    return _regime_figure(store, "Intrinsic dimension", about, data, "n", height)


def estimators_across_layers(
    store: Store, series: IdSeries, k: int | None, n: int | None
) -> Figure:
    data = _estimators(store, series, k, n=n)
    return Figure(
        "Estimators across layers",
        subject(store, series, _words_text(n)),
        data.drop(columns="curve"),
        charts.named_curves(with_regimes(data)) if data["dimension"].count() else None,
        notes=[*_bands(store, data), *missing(data, "dimension")],
        warning=across_regimes(data),
    )


def estimators_across_words(store: Store, series: IdSeries, k: int | None, layer: int) -> Figure:
    data = _estimators(store, series, k, layer=layer)
    return Figure(
        "Estimators across numbers of words",
        subject(store, series, layer_text(layer)),
        data.drop(columns="curve"),
        charts.vocabulary_curves(data) if data["dimension"].count() else None,
        notes=["A curve crosses regimes as n grows.", *missing(data, "dimension")],
    )


def classes(
    store: Store, series: Sequence[IdSeries], estimator: str, k: int | None
) -> list[Figure]:
    """The word classes or groups of each design, on one axis of ID."""
    held = {one.design for one in series}
    return [_classes(store, series, name, estimator, k) for name in CLASS_DESIGNS if name in held]


def _classes(
    store: Store, series: Sequence[IdSeries], design: str, estimator: str, k: int | None
) -> Figure:
    every = curves_at(store, series, estimator, k=k)
    data = where(every, design=design)
    unequal = data["total"].nunique() > 1
    names = [
        " · ".join(filter(None, [str(word_class), f"N = {total:,}" * unequal, _words_text(n)]))
        for word_class, total, n in data[["word_class", "total", "n"]].itertuples(index=False)
    ]
    top = (every["dimension"] + every["spread"].fillna(0)).max()
    return Figure(
        CLASS_DESIGNS[design],
        subject(store, [one for one in series if one.design == design], scale_text(estimator, k)),
        data,
        charts.named_curves(with_regimes(data.assign(curve=names)), top=top)
        if data["dimension"].count()
        else None,
        notes=[*_bands(store, data), *missing(data, "dimension")],
        warning=" ".join(filter(None, [across_regimes(data), _UNEQUAL * unequal])) or None,
    )


def across_models(
    store: Store, series: Sequence[IdSeries], estimator: str, k: int | None, n: int | None
) -> Figure:
    data = curves_at(store, series, estimator, k=k, n=n)
    return Figure(
        "Intrinsic dimension on relative depth",
        subject(store, series, scale_text(estimator, k), _words_text(n)),
        data,
        charts.named_curves(with_regimes(_models(data)), relative=True)
        if data["dimension"].count()
        else None,
        notes=[*_bands(store, data), *missing(data, "dimension"), *_absent(series, data)],
        warning=across_regimes(data),
    )


def same_word(
    store: Store, series: IdSeries, log: bool = False, n: int | None = None, height: int = HEIGHT
) -> Figure:
    data = where(analysis.same_word_curves(store, series), n=n)
    if n is None:
        # With one word, the fraction and its chance are both 1.
        data = data[data["n"] > 1]
    drawn = data.assign(curve=[_words_text(each) for each in data["n"]])
    return Figure(
        "Same-word fraction",
        subject(store, series, "among each point's m − 1 nearest neighbours"),
        data,
        charts.same_word_curves(drawn, log=log, height=height) if len(data) else None,
        notes=[_same_word_note(data), *_bands(store, data)],
    )


def same_word_across_models(store: Store, series: Sequence[IdSeries], n: int | None) -> Figure:
    data = where(analysis.same_word_curves(store, series), n=n)
    return Figure(
        "Same-word fraction on relative depth",
        subject(store, series, _words_text(n)),
        data,
        charts.same_word_curves(_models(data), relative=True) if len(data) else None,
        notes=[_same_word_note(data), *_bands(store, data), *_absent(series, data)],
    )


def _regime_figure(
    store: Store, title: str, about: str, data: Any, by: str, height: int = HEIGHT
) -> Figure:
    names = ["all samples" if pd.isna(value) else f"{by} = {value:,}" for value in data[by]]
    notes = [*_bands(store, data), *missing(data, "dimension")]
    drawn = with_regimes(data.assign(curve=names))
    chart = charts.regime_curves(drawn, height) if data["dimension"].count() else None
    return Figure(title, about, data, chart, notes=notes, warning=across_regimes(data))


def _bands(store: Store, data: Any) -> list[str]:
    if not data["spread"].count():
        return []
    draws, seeds = data["n_partitions"].max(), vocabularies(store)[data["study"].iloc[0]]
    bands = f"Bands: ± one standard deviation over {draws}"
    if data["design"].iloc[0] == "naive":
        return [f"{bands} partitions. Each has its own words, and n is their mean number."]
    if seeds > 1:
        return [f"{bands} draws, from {seeds} vocabularies."]
    return [f"{bands} partitions. All have the same words, so the bands leave word choice out."]


def _estimators(store: Store, series: IdSeries, k: int | None, **fixed: Any) -> Any:
    """Each estimator at k, or at the only scale that it has."""
    data = curves_at(store, series, None, **fixed)
    data = data[(data["k"] == k).fillna(False) | ~data["estimator"].isin(["gride", "mle"])]
    pairs = zip(data["estimator"], data["k"], strict=True)
    return data.assign(curve=[scale_text(name, None if pd.isna(at) else at) for name, at in pairs])


def with_regimes(data: Any) -> Any:
    """Adds each curve's regime to its name. Duplicates can change a regime between layers."""
    found: dict[str, set[str]] = {}
    for name, regime in zip(data["curve"], data["regime"], strict=True):
        found.setdefault(name, set()).update([] if pd.isna(regime) else [regime])
    names = {name: " · ".join([name, *sorted(regimes)]) for name, regimes in found.items()}
    return data.assign(curve=data["curve"].map(names))


def _models(data: Any) -> Any:
    return data.assign(curve=data["model"].map(short_names(data["model"].unique())))


def _absent(series: Sequence[IdSeries], data: Any) -> list[str]:
    models = [one.model for one in series if one.model not in set(data["model"])]
    return [f"Not measured in this condition: {', '.join(models)}."] if models else []


def _words_text(n: Any) -> str:
    return "" if pd.isna(n) else f"n = {n:,}"


def _same_word_note(data: Any) -> str:
    if data.empty:
        return (
            "Missing: the fraction needs labels, two different words, and a word with two samples."
        )
    return (
        _CHANCE if data["chance"].count() else "Words have unequal counts, so no chance is drawn."
    )

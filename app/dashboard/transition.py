"""The dip at k = m."""

from ..figures import overview
from ..figures import transition as figures
from . import cards, controls, slices
from .atlas import ask

_AXES = {"collapsed": "k/m", "words": "Words, n"}


def page() -> None:
    if not (every := slices.id_series("levels")):
        return cards.lacking("study of ID at several numbers of words")
    view = controls.views(
        {"collapse": "Collapse", "prediction": "Predicted and observed", "regimes": "Regime map"}
    )
    with cards.toolbar():
        (series,) = slices.narrow(every, *slices.ID_FIELDS)
        if not (estimators := ask(overview.scaled_estimators, series)):
            return cards.lacking("study of these words with GRIDE or MLE")
        estimator = slices.estimator(estimators)
        if view == "collapse":
            layers = slices.layers(series)
            default = sorted({min(1, layers[-1]), layers[-1] // 2} - {0} or {0})
            chosen = controls.several("Layers", "layers", layers, default, most=6, width=250)
            collapsed = controls.switch("Against", "axis", _AXES, name=_AXES.__getitem__)
            shown = [
                ask(figures.collapse, series, estimator, layer, collapsed == "collapsed")
                for layer in chosen
            ]
        elif view == "prediction":
            shown = [ask(each, series, estimator) for each in (figures.prediction, figures.offsets)]
        else:
            shown = [ask(figures.regime_map, series, estimator, slices.layer(series, 1))]
    cards.show(*shown)
    if view == "collapse":
        cards.more("How well they coincide", lambda: [ask(figures.quality, series, estimator)])
    cards.provenance(series)

"""The question that each page answers, and the view that bears on each claim."""

from typing import NamedTuple


class Question(NamedTuple):
    name: str
    title: str
    lead: str


QUESTIONS = {
    "overview": Question(
        "Overview",
        "What shape are a language model's hidden states?",
        "LayerAtlas measures their dimension and how tree-like they are, layer by layer, "
        "and shows when such a number misleads.",
    ),
    "dimension": Question(
        "Dimension",
        "How does intrinsic dimension change across layers?",
        "Intrinsic dimension (ID) counts the directions in which hidden states vary. "
        "It depends on the number of words, n, and of neighbours, k.",
    ),
    "transition": Question(
        "Transition",
        "Does ID dip where k equals m?",
        "With m samples of each word, k neighbours first reach another word at k = m. "
        "If that is all that matters, every scale traces one curve against k/m.",
    ),
    "words": Question(
        "Words",
        "Do words cluster enough to sway ID?",
        "If a point's neighbours share its word, then word classes with different vocabularies "
        "can differ in ID for that reason alone.",
    ),
    "hyperbolicity": Question(
        "Hyperbolicity",
        "How tree-like is each layer?",
        "δ_rel measures how far the distances between a prompt's tokens are from a tree's. "
        "It is 0 for a tree, and at most 0.293 in Euclidean space.",
    ),
    "compare": Question(
        "Compare",
        "Which models and domains are more tree-like?",
        "A lower δ_rel is more tree-like. Only results of one study are set against each other.",
    ),
    "models": Question(
        "Models",
        "What happens at each depth of a model?",
        "Dimension, clustering by word and tree-likeness, on one axis of depth.",
    ),
    "your-data": Question(
        "Your data",
        "Which regime is my data in?",
        "IDs can be compared only within one regime. Check a design before you run it, "
        "or the data that you have.",
    ),
}
CLAIMS = (
    "Do the papers' claims hold here?",
    "Each verdict is computed from this store, whose models may differ from the papers'.",
)

# The page and controls that show each analysis, and then the claims that differ from their own.
VIEWS: dict[str, tuple[str, dict[str, str]]] = {
    "observed_transitions": ("transition", {"view": "prediction", "estimator": "gride"}),
    "collapse_quality": ("transition", {"view": "collapse", "estimator": "gride"}),
    "curve_order": ("dimension", {"view": "n", "estimator": "gride"}),
    "saturation": ("dimension", {"view": "n", "estimator": "gride"}),
    "curve_peaks": ("dimension", {"view": "n", "estimator": "gride"}),
    "same_word_curves": ("words", {"view": "same-word"}),
    "class_comparison": ("words", {"view": "classes", "estimator": "gride", "k": "128"}),
    "depth_shifts": ("hyperbolicity", {"view": "layers"}),
    "layer_medians": ("hyperbolicity", {"view": "domains", "tokens": "all"}),
    "length_quartiles": ("hyperbolicity", {"view": "length", "tokens": "all"}),
    "scale_shifts": ("compare", {"view": "scale", "tokens": "all", "depth": "final"}),
    "specialisation_shifts": ("compare", {"view": "scale", "tokens": "all", "depth": "final"}),
    "model_medians": ("compare", {"view": "map", "depth": "final"}),
    "transition_mle": ("transition", {"view": "prediction", "estimator": "mle"}),
    "plateau": ("hyperbolicity", {"view": "paper"}),
    "plateau_domains": ("compare", {"view": "map", "depth": "middle"}),
    "generation": ("compare", {"view": "generation", "tokens": "all", "depth": "final"}),
    "generation_distances": ("compare", {"view": "generation", "distance": "cosine"}),
}

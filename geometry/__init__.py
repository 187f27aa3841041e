"""Pure numerics: neighbours, intrinsic dimension, regimes and hyperbolicity."""

from .dimension import intrinsic_dimension
from .four_point import Hyperbolicity, hyperbolicity
from .regimes import Regime, regime
from .same_word import same_word_fraction

__all__ = [
    "Hyperbolicity",
    "Regime",
    "hyperbolicity",
    "intrinsic_dimension",
    "regime",
    "same_word_fraction",
]

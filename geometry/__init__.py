"""Pure numerics: neighbours, intrinsic dimension, regimes and hyperbolicity."""

from .dimension import intrinsic_dimension
from .four_point import Hyperbolicity, hyperbolicity
from .regimes import Regime, RegimeShares, regime, regime_shares
from .same_word import same_word_fraction

__all__ = [
    "Hyperbolicity",
    "Regime",
    "RegimeShares",
    "hyperbolicity",
    "intrinsic_dimension",
    "regime",
    "regime_shares",
    "same_word_fraction",
]

"""Density estimation."""

from kde_core.density.adaptive import Adaptive, AdaptiveKind
from kde_core.density.estimate import Density, DensityExtra, estimate_density

__all__ = ["Adaptive", "AdaptiveKind", "Density", "DensityExtra", "estimate_density"]

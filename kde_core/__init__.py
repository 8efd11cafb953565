"""Exact kernel smoothing: arrays in, frozen dataclasses out."""

from kde_core.bandwidth import select_bandwidth
from kde_core.classification import classify
from kde_core.density import Adaptive, estimate_density
from kde_core.grid import Grid
from kde_core.histograms import histogram
from kde_core.mixture_errors import mixture_error
from kde_core.mixtures import Mixture
from kde_core.problems import InputError, Notice
from kde_core.regression import regress

__all__ = [
    "Adaptive",
    "Grid",
    "InputError",
    "Mixture",
    "Notice",
    "classify",
    "estimate_density",
    "histogram",
    "mixture_error",
    "regress",
    "select_bandwidth",
]

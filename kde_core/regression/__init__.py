"""Regression: the local mean, the local polynomial and the mean of the nearest rows."""

from kde_core.regression.estimate import Regression, regress
from kde_core.regression.options import RegressionExtra, RegressionMethod, RegressionSelector

__all__ = ["Regression", "RegressionExtra", "RegressionMethod", "RegressionSelector", "regress"]

"""Classification: by the nearest neighbours' votes, or by Bayes's rule on the classes' densities."""

from kde_core.classification.classifier import Classification, ClassifyMethod, Votes, classify

__all__ = ["Classification", "ClassifyMethod", "Votes", "classify"]

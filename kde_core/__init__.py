"""Exact kernel smoothing: arrays in, frozen dataclasses out."""

from kde_core.problems import InputError, Notice

__all__ = ["InputError", "Notice"]

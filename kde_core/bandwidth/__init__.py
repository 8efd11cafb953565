"""Choosing the bandwidth: rules of thumb, plug-in equations, cross-validation, and guards for real data."""

from kde_core.bandwidth.selection import (
    BandwidthSelection,
    Method,
    choose_bandwidth,
    select_bandwidth,
    selection_seconds,
)

__all__ = ["BandwidthSelection", "Method", "choose_bandwidth", "select_bandwidth", "selection_seconds"]

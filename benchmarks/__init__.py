"""Measurements of speed and accuracy, beside other libraries in the same run."""

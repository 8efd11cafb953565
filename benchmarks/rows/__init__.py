"""The rows of the speed table. Each module here has `ROWS`, a dict from a name to a `harness.Row`."""

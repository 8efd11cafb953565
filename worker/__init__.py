"""Jobs: how they are stored, queued, run and drawn."""

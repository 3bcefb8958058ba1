"""From an upload to a run: its base, its changes and its verdicts."""

"""The work that `serve` and `worker` do between requests."""

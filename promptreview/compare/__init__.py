"""Two documents in, findings out. Nothing in this package reads or writes anything."""

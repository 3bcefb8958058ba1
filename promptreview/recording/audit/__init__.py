"""Finding what the fixtures miss, and which of them are no longer needed."""

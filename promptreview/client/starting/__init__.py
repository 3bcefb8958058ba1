"""Setting a repository up: finding its recordings, and what settings and workflow it needs."""

"""Advice on fixtures that are valid and still not to be trusted."""

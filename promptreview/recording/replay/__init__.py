"""Calling the builders again with their recorded input, and comparing the outputs."""

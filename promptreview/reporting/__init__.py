"""Findings as words and Markdown."""

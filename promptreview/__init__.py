"""Review what changed in an LLM product's recorded test fixtures."""

__version__ = "0.1.0"

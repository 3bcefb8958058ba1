"""Prompt text in a repository's source, and the fixtures that hold it. It reads no file itself."""

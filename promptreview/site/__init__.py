"""The Django project. This is the only part of `promptreview` that imports Django."""

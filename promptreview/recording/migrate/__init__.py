"""Taking fixtures through a refactoring or a merge."""

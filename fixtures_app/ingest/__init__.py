"""An upload becomes stored content and a run."""

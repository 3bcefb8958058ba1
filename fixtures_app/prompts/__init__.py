"""What the model is told on the default branch, since when, and who agreed."""

"""The example project of `promptreview demo`."""

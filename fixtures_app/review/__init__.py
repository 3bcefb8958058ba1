"""A run's changes and cards, and the decisions on them."""

"""Recording prompts from a running product, and replaying them. Nothing here calls a model."""

"""Recording prompts from a running product, and replaying them. No Django, and no model."""

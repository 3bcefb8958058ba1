"""What the model did: its text, its calls and its tokens."""

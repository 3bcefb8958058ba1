"""Two cassettes: requests byte for byte, responses by shape."""

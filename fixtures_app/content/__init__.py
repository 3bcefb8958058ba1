"""Stored bytes, and what is read from them."""

"""Pinning the model requests that each test sends."""

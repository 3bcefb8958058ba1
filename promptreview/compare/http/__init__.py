"""Comparing cassettes, starting at `cassettes.compare_cassettes`."""

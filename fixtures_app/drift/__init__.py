"""Scheduled re-records: what each night found, and when that drift has ended."""

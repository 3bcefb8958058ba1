"""Looking in the repository: for the lines behind edits, and for edits of prompt text."""

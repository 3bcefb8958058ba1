"""Two chat requests: tools, system text, messages and parameters."""

# The products in there have tests of their own.
collect_ignore = ["releases"]

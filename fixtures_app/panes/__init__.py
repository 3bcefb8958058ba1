"""A comparison as a page shows it: rows of the two panes, the lane table and the picture."""

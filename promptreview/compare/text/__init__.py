"""Two texts: the diff, lanes and invisible characters."""

"""What pages, the API and forges say about runs and projects."""

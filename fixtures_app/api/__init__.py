"""The webhook and what the client reads. No route here can make a decision."""

"""Telling forges, Slack and webhooks what happened, through an outbox in the database."""

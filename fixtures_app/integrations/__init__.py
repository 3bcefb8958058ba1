"""Telling GitHub, GitLab, Slack and webhooks what happened, through an outbox in the database."""

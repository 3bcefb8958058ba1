"""Accounts: invitations, sign-up and the names that a person goes by."""

"""Backing up and restoring, with Postgres's own programs."""

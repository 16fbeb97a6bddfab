"""Watching a race as it runs."""

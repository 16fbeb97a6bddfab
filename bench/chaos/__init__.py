"""Bots play across two nodes while things break, and then every promise is checked."""

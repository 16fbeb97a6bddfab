"""Doing a change once, however often it is asked for."""

"""Rooms, play and results."""

"""Bots that play from what a racer knows, and the grading of deals by how they fare."""

from .bot import Bot
from .games import play_out
from .grades import Grade, grade
from .levels import Level

__all__ = ["Bot", "Grade", "Level", "grade", "play_out"]

"""Bots that play from what a racer knows, and the choosing and grading of deals by how they fare."""

from .bot import Bot
from .fairness import is_fair
from .games import play_out
from .grades import Grade, grade
from .levels import Level

__all__ = ["Bot", "Grade", "Level", "grade", "is_fair", "play_out"]

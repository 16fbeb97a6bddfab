"""Whether a position can be won with every card known, and where a game was lost."""

from .analysis import Analysis, analyse
from .solving import Solution, Verdict, solve

__all__ = ["Analysis", "Solution", "Verdict", "analyse", "solve"]

"""Signs of a script in a seat's play. They are for a moderator to weigh, and prove nothing."""

from .judging import Figures, Judgement, judge

__all__ = ["Figures", "Judgement", "judge"]

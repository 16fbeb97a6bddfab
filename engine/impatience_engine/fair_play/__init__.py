"""Signs of a script in a seat's play. They are for a moderator to weigh, and prove nothing."""

from .judging import Figures, Judgement, judge, judge_in_steps

__all__ = ["Figures", "Judgement", "judge", "judge_in_steps"]

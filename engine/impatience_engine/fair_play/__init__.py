"""Signs of a script in a seat's play. They are for a moderator to weigh, and prove nothing."""

from .judging import Judgement, judge, judge_in_steps
from .timing import Figures

__all__ = ["Figures", "Judgement", "judge", "judge_in_steps"]

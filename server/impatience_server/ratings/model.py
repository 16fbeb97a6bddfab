"""OpenSkill's Plackett-Luce model, on the scale that chess players know."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from openskill.models import PlackettLuce

_PROVISIONAL_ABOVE_SIGMA: Final = 250


class Skill(NamedTuple):
    mu: float = 1500
    sigma: float = 350
    races: int = 0

    @property
    def is_provisional(self) -> bool:
        return self.sigma > _PROVISIONAL_ABOVE_SIGMA


_MODEL: Final = PlackettLuce(mu=Skill().mu, sigma=Skill().sigma, beta=175, tau=10)


def rate(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    teams = _MODEL.rate([[_MODEL.rating(skill.mu, skill.sigma)] for skill in skills], ranks=[*map(float, places)])
    return [Skill(after.mu, after.sigma, before.races + 1) for before, [after] in zip(skills, teams, strict=True)]

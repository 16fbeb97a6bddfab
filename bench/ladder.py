"""A simulated crowd of known skill, put through the real pairing and the real rating model. No server runs."""

import heapq
import random
from statistics import correlation, quantiles

from impatience_server.lobby.matching import Seeking, pair_up
from impatience_server.ratings.model import Skill, rate

_SKILL_SPREAD = 300
_FORM_SPREAD = 200
"""How much a player's performance varies from race to race."""
_RACE_S, _REST_S = (120, 360), 120
_REPORTED_AFTER = (1, 2, 5, 10, 20, 40, 80)


def simulate(count: int) -> None:
    chance = random.Random(0)
    true = {str(number): chance.gauss(1500, _SKILL_SPREAD) for number in range(count)}
    skills, last_rival = dict.fromkeys(true, Skill()), dict.fromkeys(true, "")
    arrivals = sorted((chance.uniform(0, _RACE_S[1]), player) for player in true)
    queue: dict[str, float] = {}
    waits: list[float] = []
    gaps: list[float] = []
    next_sweep_s, rematches = 1.0, 0
    for races_each in _REPORTED_AFTER:
        while 2 * len(gaps) < races_each * count:
            if arrivals and arrivals[0][0] < next_sweep_s:
                now, player = heapq.heappop(arrivals)
                queue[player] = now
            else:
                now, next_sweep_s = next_sweep_s, next_sweep_s + 1
            seeks = [
                Seeking(each, "", skills[each].mu, False, now - at, last_rival[each]) for each, at in queue.items()
            ]
            for seek, rival in pair_up(seeks):
                one, other = pair = seek.player_id, rival.player_id
                waits += [now - queue.pop(each) for each in pair]
                gaps.append(abs(skills[one].mu - skills[other].mu))
                rematches += last_rival[one] == other
                has_won = chance.gauss(true[one], _FORM_SPREAD) > chance.gauss(true[other], _FORM_SPREAD)
                skills[one], skills[other] = rate([skills[one], skills[other]], [1, 2] if has_won else [2, 1])
                last_rival[one], last_rival[other], over_at = other, one, now + chance.uniform(*_RACE_S)
                for each in pair:
                    heapq.heappush(arrivals, (over_at + chance.expovariate(1 / _REST_S), each))
        agreement = correlation(_ranks(list(true.values())), _ranks([skill.mu for skill in skills.values()]))
        provisional = sum(skill.is_provisional for skill in skills.values()) / count
        print(f"After {races_each} races each: rank correlation {agreement:.2f}, {provisional:.0%} provisional")
    for name, values in (("Wait, s", waits), ("Rating gap", gaps)):
        cuts = quantiles(values, n=100)
        print(f"{name}: median {cuts[49]:.1f}, p95 {cuts[94]:.1f}, most {max(values):.1f}")
    print(f"Immediate rematches: {rematches} of {len(gaps)}")


def _ranks(values: list[float]) -> list[int]:
    rank_of = {index: rank for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__))}
    return [rank_of[index] for index in range(len(values))]

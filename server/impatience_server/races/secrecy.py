"""What is still secret about a race, and from whom.

A seal keeps a deal secret past its race's end, since others may yet race it. A spectators' delay keeps nothing secret
from those who ask for the race itself, but no list, count or preview may give its result away.
"""

from enum import StrEnum
from typing import Final


class Seal(StrEnum):
    """Why a race is sealed. The seal ends at the race's `sealed_until`, or without one, when it is lifted."""

    DAY = "day"
    ROUND = "round"
    DUEL = "duel"
    MATCH = "match"

    @property
    def hides_figures(self) -> bool:
        """Whether even how the race went is for its own players alone."""
        return self in (Seal.DUEL, Seal.MATCH)

    @property
    def ending(self) -> str:
        special = {Seal.DAY: "its UTC day is over", Seal.MATCH: "both players have raced it, or their match is over"}
        return special.get(self, f"the {self} is over")


_HIDING_FIGURES: Final = ", ".join(f"'{seal}'" for seal in Seal if seal.hides_figures)
HIDES_FIGURES: Final = f"(seal IN ({_HIDING_FIGURES}) AND coalesce(sealed_until > service_now(), true))"
"""SQL for `RaceRecord.hides_figures`."""

# The verdict can come a little after the last move. A house bot's last move can come long after the verdict.
END_SEEN_AT: Final = """(race.delay_s * interval '1 s' + least(race.ended_at, race.started_at + interval '1 ms' * (
    SELECT max(done_ms + credit_ms) FROM seats WHERE race_id = race.id AND race.status = 'over')))"""
"""SQL for when those who see the cards of `race`, which has ended, get to its end."""
IS_END_UNSEEN: Final = f"""(
    race.delay_s > 0 AND race.spectate <> 'sealed' AND race.ended_at IS NOT NULL AND race.started_at IS NOT NULL
    AND {END_SEEN_AT} > service_now())"""
"""SQL for whether `race` has ended, and those who see its cards have yet to see that."""


def held_from(reader: str) -> str:
    """SQL for the races whose results this player, who may be null, must not yet be shown. Its racers know them."""
    return f"""(
        SELECT id, tournament_id FROM races race
        WHERE spectate = 'open' AND ended_at > (SELECT service_now()) - interval '1 hour' AND {IS_END_UNSEEN}
          AND NOT EXISTS (SELECT FROM seats WHERE race_id = race.id AND player_id = {reader} AND ghost IS NULL))"""


def is_event_held_from(reader: str, tournament: str) -> str:
    """SQL for whether a tournament's result would give away a race that is held from this player."""
    return f"""({tournament} IN (SELECT tournament_id FROM {held_from(reader)} held WHERE tournament_id IS NOT NULL)
        AND NOT EXISTS (SELECT FROM entrants WHERE tournament_id = {tournament} AND player_id = {reader}))"""

"""The page for finding players, and what the home page says to one who has come back."""

from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Rating

from ...daily.places import DailyPlace, standings_on, streak_on, variants_played_on
from ...duels.listings import count_waiting_runs
from ...lobby.visits import Happening, happenings_since, note_visit
from ...moderation.cases import count_waiting_cases
from ...node import Node
from ...players.follows import follows_anyone
from ...players.standing import is_moderator
from ...races.listings import has_raced
from ...ratings.boards import ratings_of
from ..api import recognise_reader
from .rendering import page


class Welcome(NamedTuple):
    ratings: dict[str, Rating]
    played_today: set[str]
    standings_today: list[DailyPlace]
    streak: int
    final_standings: list[DailyPlace]
    """On the daily deals of the last visit's day, if that day is over."""
    happenings: list[Happening]
    follows_anyone: bool
    waiting_runs: int
    open_cases: int
    """Always 0 unless the player is a moderator."""


async def welcome_back(node: Node, player: Player | None) -> Welcome | None:
    """None for a newcomer."""
    if player is None:
        return None
    pool, now = node.pool, node.clock.now()
    follows = await follows_anyone(pool, player.id)
    if not (player.account or follows or await has_raced(pool, player.id)):
        return None
    since, today = await note_visit(pool, player.id, now), now.date()
    played = await variants_played_on(pool, player.id, today)
    moderates = player.account and await is_moderator(pool, player.id)
    return Welcome(
        ratings=await ratings_of(pool, player.id),
        played_today=played,
        standings_today=await standings_on(pool, player.id, today) if played else [],
        streak=await streak_on(pool, player.id, today),
        final_standings=await standings_on(pool, player.id, since.date()) if since and since.date() < today else [],
        happenings=await happenings_since(pool, player.id, since, now) if since else [],
        follows_anyone=follows,
        waiting_runs=await count_waiting_runs(pool, player.id),
        open_cases=await count_waiting_cases(pool, player.id) if moderates else 0,
    )


async def people_page(request: Request) -> Response:
    return page(request, "people", await recognise_reader(request))

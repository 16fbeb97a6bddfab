"""The topics that a socket can follow. Most give the same document as a route, and keep it up to date."""

from collections.abc import Awaitable, Callable
from datetime import date
from typing import Any, Final, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from impatience_engine.errors import quoted
from impatience_protocol.clubs import Series
from impatience_protocol.documents import Daily, DelayedClock, Player, Programme, RaceAnalysis, Showcase, UnderWay
from impatience_protocol.duels import Duels
from impatience_protocol.excerpts import Excerpt
from impatience_protocol.ladder import Leaderboard, Statistics
from impatience_protocol.messages import Leaders, Notice
from impatience_protocol.people import Follows, Stamp, Today
from impatience_protocol.screens import Screen
from impatience_protocol.solo import Outlook
from impatience_protocol.tournaments import OpenMatches, Tournament, Tournaments

from ..base.errors import Code, Refusal
from ..base.ids import no_such, read_id
from ..coach.analyses import read_analysis
from ..coach.positions import read_outlook
from ..daily.board import describe_daily
from ..duels.listings import duels_of
from ..lobby.presence import FOLLOWS_STAMPS, followed_by
from ..lobby.visits import WELCOME_STAMPS, welcome_stamp
from ..messaging.topics import Topic, Views
from ..node import Node
from ..players.store import PLAYER_STAMPS
from ..races.creation import read_variant
from ..races.delay import delayed_clock
from ..races.listings import RACE_STAMPS, UNDER_WAY_STAMPS, races_under_way, showcase
from ..races.public import describe, replay_of, require_public_seed
from ..races.rows import read_moves, read_race
from ..ratings.boards import statistics_of
from ..ratings.leaderboards import leaderboard
from ..spectating.tv import programme
from ..tournaments.documents.excerpts import as_followed, excerpt_of, own_rows_of
from ..tournaments.documents.public import TOURNAMENT_STAMPS, list_tournaments, own_tournaments
from ..tournaments.documents.screens import read_screen
from ..tournaments.leagues.listings import OPEN_MATCH_STAMPS, open_matches_of
from ..tournaments.series.seasons import read_series

_LEADERS: Final = 5
_SHOWCASED: Final = 5
_MOST_REPLAYED_MOVES: Final = 40_000
"""A move takes up to 20 bytes, and a socket is dropped with more than `MAX_UNSENT_BYTES` unsent."""

R = TypeVar("R", bound=Callable[[Node, str], Awaitable[object]])


class Declared(NamedTuple):
    topic: Topic
    key: str | None
    """What follows the colon: `variant`, `variant:day`, or the kind of an id. `own` stands for the socket's player."""


TOPICS: Final[dict[str, Declared]] = {}


def _topic(name: str, key: str | None = None, **options: Any) -> Callable[[R], R]:
    """The options are those of `Topic`."""

    def declare(read: R) -> R:
        TOPICS[name] = Declared(Topic(name, read, **options), key)
        return read

    return declare


def find_topic(label: str, player_id: str | None = None) -> tuple[Topic, str]:
    """Returns the topic and the key in a label such as `tv` or `race:ID`."""
    name, _, typed = label.partition(":")
    topic, key = TOPICS.get(name) or (None, None)
    if topic is None or bool(typed) == (key in (None, "own")):
        known = (name if key in (None, "own") else f"{name}:{key.upper()}" for name, (_, key) in TOPICS.items())
        raise Refusal(Code.NOT_FOUND, f"there is no topic {quoted(label)}: expected one of {', '.join(known)}")
    match key:
        case None:
            return topic, ""
        case "own" if player_id:
            return topic, player_id
        case "own":
            raise Refusal(Code.UNAUTHORIZED, f"{name} is a player's own topic: follow it on /ws/lobby")
        case "variant":
            return topic, read_variant(typed).name
        case "variant:day":
            variant, _, day = typed.partition(":")
            return topic, f"{read_variant(variant).name}:{_read_day(day)}"
    return topic, read_id(typed, key)


def _read_day(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise Refusal(Code.MALFORMED, f"expected a day like 2027-01-31, but got {quoted(typed)}") from None


@_topic("notice", every_s=1)
async def notice(node: Node, _: str) -> Notice:
    """What the operator says to everyone."""
    return Notice(node.notice.latest.id, node.notice.latest.text)


@_topic("today", every_s=1)
async def today(node: Node, _: str) -> Today:
    """The date in UTC, which the daily deal goes by."""
    return Today(node.clock.now().date())


@_topic("seeks", every_s=2)
async def seeks(node: Node, _: str) -> Views:
    """Who is waiting in the queue, as `GET /api/seeks` gives it."""
    return await node.overview.seeks_for_all()


@_topic("tv", every_s=3)
async def tv(node: Node, _: str) -> Programme:
    """What is worth watching, as `GET /api/tv` gives it."""
    return await node.readings.of(programme)


@_topic("races", every_s=5)
async def races(node: Node, _: str) -> Showcase:
    """The newest listed races: the first five of each list that `GET /api/races` gives."""
    lists = await node.readings.of(showcase)
    return replace(lists, live=lists.live[:_SHOWCASED], recent=lists.recent[:_SHOWCASED])


# A fault puts a race's deadline off without changing its row.
@_topic("race", "race", stamps=RACE_STAMPS, every_s=5)
async def race(node: Node, race_id: str) -> Views:
    """A race. Its racers' progress can be 5 s old."""
    record = await read_race(node.pool, race_id)
    return Views(describe(record), {seat.player.id: describe(record, seat.player.id) for seat in record.seats})


@_topic("clock", "race", every_s=5)
async def clock(node: Node, race_id: str) -> DelayedClock:
    """The moment of a race that its spectators have reached."""
    return delayed_clock(await read_race(node.pool, race_id))


@_topic("replay", "race", compute=lambda stored: replay_of(*stored))
async def replay(node: Node, race_id: str) -> object:
    """A finished race's replay, of up to 40,000 moves in all."""
    require_public_seed(record := await read_race(node.pool, race_id))
    if sum(seat.n for seat in record.seats) > _MOST_REPLAYED_MOVES:
        advice = "this replay is too long for one message: download it over HTTP"
        raise Refusal(Code.TOO_BIG, advice, limit=_MOST_REPLAYED_MOVES)
    return record, await read_moves(node.pool, record.seats)


@_topic("analysis", "race", every_s=1)
async def analysis(node: Node, race_id: str) -> RaceAnalysis:
    """The coach's answer."""
    require_public_seed(await read_race(node.pool, race_id))
    answer = await read_analysis(node.pool, race_id)
    # Raw JSON can't be sent in msgpack.
    return replace(answer, seats=msgspec.json.decode(answer.seats))


@_topic("outlook", "position", every_s=1)
async def outlook(node: Node, position_id: str) -> Outlook:
    """The coach's answer about a position of a solo game."""
    return await read_outlook(node.pool, position_id)


@_topic("daily", "variant:day", every_s=10)
async def daily(node: Node, key: str) -> Daily:
    """A day's deal and its board, as someone without a login sees them."""
    variant, _, day = key.partition(":")
    if _read_day(day) > node.clock.now().date():
        raise no_such("daily deal", key)
    return await describe_daily(node.pool, variant, _read_day(day), node.clock.now())


@_topic("leaderboard", "variant", every_s=10)
async def boards(node: Node, variant: str) -> Leaderboard:
    """A variant's leaderboards, as someone without a login sees them."""
    return await leaderboard(node.pool, variant)


@_topic("statistics", "player", every_s=10)
async def statistics(node: Node, player_id: str) -> Statistics:
    """A player's statistics, as someone without a login sees them."""
    return await statistics_of(node.pool, (await node.players.by_id(player_id)).id, None)


@_topic("tournaments", every_s=5)
async def tournaments(node: Node, _: str) -> Tournaments:
    """The listed tournaments. `mine` is empty."""
    return await list_tournaments(node.pool, None)


# Renaming a player doesn't change the versions of their tournaments.
@_topic("tournament", "tournament", stamps=TOURNAMENT_STAMPS, every_s=30, heads=lambda event: event.entrant_count)
async def tournament(node: Node, tournament_id: str) -> Tournament:
    """A tournament."""
    return await node.tournaments.read(tournament_id)


@_topic("excerpt", "tournament", stamps=TOURNAMENT_STAMPS, every_s=30, heads=lambda event: event.entrant_count)
async def excerpt(node: Node, tournament_id: str) -> Excerpt:
    """A tournament. One that `is_partial` has only its leaders and present matches, and its `players` in `racers`."""
    return as_followed(excerpt_of(await node.tournaments.read(tournament_id)))


@_topic("my_rows", "tournament", stamps=TOURNAMENT_STAMPS, every_s=30)
async def my_rows(node: Node, tournament_id: str) -> Views:
    """On `/ws/lobby`, the player's own entry, standing and latest 60 matches, which an excerpt may lack."""
    return await own_rows_of(await node.tournaments.read(tournament_id))


@_topic("leaders", "tournament", stamps=TOURNAMENT_STAMPS, heads=lambda top: top.board.field if top.board else 0)
async def leaders(node: Node, tournament_id: str) -> Leaders:
    """The first five rows of the board, in a round that all run at once."""
    board = (await node.tournaments.read(tournament_id)).board
    return Leaders(board and replace(board, rows=board.rows[:_LEADERS]))


@_topic("screen", "tournament", every_s=1)
async def screen(node: Node, tournament_id: str) -> Screen:
    """What a screen shows of a tournament, at its spectators' time."""
    return await read_screen(node.pool, node.tournaments, tournament_id, False, node.clock.now())


@_topic("commentators_screen", "tournament", every_s=1)
async def commentators_screen(node: Node, tournament_id: str) -> Screen:
    """The same at its commentators' time."""
    return await read_screen(node.pool, node.tournaments, tournament_id, True, node.clock.now())


@_topic("series", "series", every_s=15)
async def series(node: Node, series_id: str) -> Series:
    """A series and its latest season, as someone without a login sees them."""
    return await read_series(node.pool, node.tournaments, series_id, None, None, node.clock.now())


@_topic("me", "own", stamps=PLAYER_STAMPS, stamps_every_s=3)
async def me(node: Node, player_id: str) -> Player:
    """The socket's player."""
    return await node.players.by_id(player_id)


@_topic("my_races", "own", stamps=UNDER_WAY_STAMPS, stamps_every_s=2)
async def my_races(node: Node, player_id: str) -> UnderWay:
    """The rooms and races in which the player still has something to do. Their progress isn't kept up to date."""
    return await races_under_way(node.pool, player_id)


@_topic("my_follows", "own", stamps=FOLLOWS_STAMPS, stamps_every_s=4)
async def my_follows(node: Node, player_id: str) -> Follows:
    """Those whom the player follows, and whether each is online or racing."""
    return await followed_by(node.pool, player_id)


@_topic("my_duels", "own", every_s=5)
async def my_duels(node: Node, player_id: str) -> Duels:
    """The player's duels."""
    return Duels(await duels_of(node.pool, player_id))


@_topic("my_tournaments", "own", every_s=10)
async def my_tournaments(node: Node, player_id: str) -> Tournaments:
    """The player's tournaments, in `mine`. The other lists are empty."""
    return await own_tournaments(node.pool, player_id)


@_topic("my_matches", "own", stamps=OPEN_MATCH_STAMPS, stamps_every_s=2)
async def my_matches(node: Node, player_id: str) -> OpenMatches:
    """The player's open matches in leagues."""
    return OpenMatches((await open_matches_of(node.pool, [player_id]))[player_id])


@_topic("my_activity", "own", stamps=WELCOME_STAMPS, stamps_every_s=10)
async def my_activity(node: Node, player_id: str) -> Stamp:
    """A value that changes when the player gets a result, follows or is followed, or misses a challenge."""
    return Stamp(await welcome_stamp(node.pool, player_id))

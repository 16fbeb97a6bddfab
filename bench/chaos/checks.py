"""The promises. Each check gives the ways in which its promise was broken."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Final

import msgspec

from impatience_engine import BadReplay, Replay, SeatStatus, verify_replay
from impatience_protocol.documents import Race
from impatience_protocol.tournaments import Tournament, TournamentStatus
from impatience_server.base.database import Connection
from impatience_server.ratings.rebuilding import rebuild_ratings

from ..api import Api
from ..services import Node
from ..witness import Witness

# A second ending would overwrite the first, and leave no other trace.
COUNT_ENDINGS: Final = """
CREATE TABLE endings (race_id text NOT NULL);
CREATE INDEX ON endings (race_id);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END $$;
CREATE TRIGGER note_ending AFTER UPDATE ON races FOR EACH ROW
    WHEN (NEW.ended_at IS DISTINCT FROM OLD.ended_at) EXECUTE FUNCTION note_ending()
"""
# The faults as they stood at an abort, for each seat. One that is still going on isn't on record yet.
# The statement that ends a race also makes its seats forget their nodes, so those come from the old rows.
NOTE_TROUBLES: Final = """
CREATE TABLE troubles (race_id text, player_id text, began interval, ended interval, is_own boolean, is_gone boolean);
CREATE FUNCTION note_troubles() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO troubles SELECT races.id, OLD.player_id, began - started_at, ended - started_at,
        fault.node_id IS NULL OR (fault.node_id = OLD.node_id) IS TRUE OR OLD.former_nodes ? fault.node_id,
        fault.node_id NOT IN (SELECT id FROM nodes)
    FROM races, LATERAL (
        SELECT node_id, began, ended FROM node_faults
        UNION ALL SELECT id, seen_at, races.ended_at FROM nodes WHERE seen_at < races.ended_at - interval '0.9 s'
        UNION ALL SELECT NULL, began, ended FROM outages
    ) fault WHERE races.id = OLD.race_id AND status = 'aborted' AND ended > started_at;
    RETURN NEW;
END $$;
CREATE TRIGGER note_troubles AFTER UPDATE ON seats FOR EACH ROW
    WHEN (NEW.node_id IS NULL) EXECUTE FUNCTION note_troubles()
"""
# A racer whose node is gone may be turned away by any other that is failing by the time that they could be back.
_OWN_TROUBLES: Final = """
WITH RECURSIVE own AS (
    SELECT race_id, player_id, began, ended, is_gone FROM troubles WHERE is_own
    UNION
    SELECT race_id, player_id, own.began, least(other.ended, own.began + interval '20 s' + lost), true
    FROM own JOIN troubles other USING (race_id, player_id), LATERAL (
        SELECT coalesce(sum(ended - began), '0') AS lost FROM troubles
        WHERE race_id = own.race_id AND player_id = own.player_id AND is_gone IS NULL
    ) outages
    WHERE own.is_gone AND other.began <= own.ended AND own.ended < other.ended
) SELECT race_id, player_id, began, ended FROM own
"""
_RESENT_WITHIN: Final = timedelta(seconds=1.5)
# A room with no seat taken is one whose maker never got the answer, and made another.
RACES: Final = """
SELECT id, status, started_at, ended_at, rated, (SELECT count(*) FROM endings WHERE race_id = id) AS endings
FROM races WHERE EXISTS (SELECT FROM seats WHERE race_id = races.id)
"""
_RATINGS: Final = """
SELECT 'player ' || player_id || ' in ' || variant, ARRAY[mu, sigma, races] FROM ratings
UNION ALL SELECT 'seat ' || id, ARRAY[rating, rating_change] FROM seats WHERE rating IS NOT NULL
"""


async def read_races(api: Api, database: Connection) -> tuple[dict[str, Race], dict[str, Replay]]:
    """As anyone would be served them."""
    rows = await database.fetch(RACES)
    races = {row["id"]: msgspec.json.decode(await api.get(f"/api/races/{row['id']}"), type=Race) for row in rows}
    return races, {row["id"]: await api.replay(row["id"]) for row in rows if row["started_at"] and row["ended_at"]}


def moves_are_kept(witnesses: list[Witness], replays: dict[str, Replay]) -> Iterator[str]:
    for witness in witnesses:
        if replay := replays.get(witness.race_id):
            yield from filter(None, [witness.disagreement(replay)])
        elif witness.acknowledged:
            yield f"race {witness.race_id} had moves acknowledged, and has no replay"


def replays_verify(replays: dict[str, Replay]) -> Iterator[str]:
    for race_id, replay in replays.items():
        try:
            verify_replay(replay)
        except BadReplay as error:
            yield f"race {race_id}: {error}"


async def races_end_once(database: Connection) -> list[str]:
    return [
        f"race {row['id']} ended {row['endings']} times" for row in await database.fetch(RACES) if row["endings"] != 1
    ]


def results_agree(witnesses: list[Witness], races: dict[str, Race]) -> Iterator[str]:
    sat = {(witness.race_id, witness.player_id) for witness in witnesses}
    for race in races.values():
        if race.started_at and any((race.id, seat.player.id) not in sat for seat in race.seats):
            yield f"race {race.id} started without one of its racers"
    for witness in witnesses:
        who = f"race {witness.race_id}, player {witness.player_id}"
        if not (witness.is_seated and witness.race.status.is_final):
            yield f"{who}: heard no result"
        elif witness.race != races.get(witness.race_id):
            yield f"{who}: heard {witness.race}, but it is {races.get(witness.race_id)}"


async def journal_is_empty(database: Connection) -> list[str]:
    rows = await database.fetch("SELECT seat_id, count(*) FROM earlier_moves GROUP BY seat_id")
    return [f"seat {seat_id} has {count} rows" for seat_id, count in rows]


async def ratings_equal_a_rebuild(database: Connection) -> list[str]:
    due = await database.fetchval("SELECT count(*) FROM races WHERE rated AND status = 'over'")
    async with database.transaction():
        kept = {name: figures for name, figures in await database.fetch(_RATINGS)}  # noqa: C416
        rated = await rebuild_ratings(database)
        rebuilt = {name: figures for name, figures in await database.fetch(_RATINGS)}  # noqa: C416
    wrong = [name for name in sorted(kept | rebuilt) if kept.get(name) != rebuilt.get(name)]
    miscounted = [] if rated == due > 0 else [f"{due} rated races are over, and {rated} were rated"]
    return miscounted + [f"{name}: kept {kept.get(name)}, rebuilt {rebuilt.get(name)}" for name in wrong]


async def no_race_is_void(database: Connection) -> list[str]:
    return [f"race {race_id} was" for (race_id,) in await database.fetch("SELECT id FROM races WHERE is_void")]


async def aborts_were_needed(database: Connection, replays: dict[str, Replay]) -> list[str]:
    """An abort needs a racer who might have placed better, and whose own node was failing when that was settled."""
    needless = {race_id for race_id, replay in replays.items() if replay.aborted}
    for race_id, player_id, began, ended in await database.fetch(_OWN_TROUBLES):
        moments = _moments_of_losing(replays[race_id], player_id)
        if any(began <= timedelta(milliseconds=ms) <= ended + _RESENT_WITHIN for ms in moments):
            needless.discard(race_id)
    return [
        f"race {race_id}: {[(seat.status, seat.peak, seat.time_ms, seat.done_ms) for seat in replays[race_id].seats]}"
        for race_id in sorted(needless)
    ]


def _moments_of_losing(replay: Replay, player_id: str) -> Iterator[int]:
    """When, on the race's clock, the player lost on time or was cut short while not alone in the lead."""
    [own] = [seat for seat in replay.seats if seat.player == player_id]
    rivals = [seat for seat in replay.seats if seat is not own and seat.status is not SeatStatus.RESIGNED]
    ahead = [seat for seat in rivals if (seat.peak, -seat.time_ms) >= (own.peak, -own.time_ms)]
    if own.status is not SeatStatus.RESIGNED and any(seat.peak == own.peak > 0 for seat in ahead):
        yield own.time_ms + own.credit_ms
    if own.status is SeatStatus.UNFINISHED and (ahead or len(replay.seats) == 1):
        yield (own.done_ms or 0) + own.credit_ms


def have_champions(events: list[Tournament], races: dict[str, Race]) -> Iterator[str]:
    for event in events:
        yield from (f"tournament {event.id}: {breach}" for breach in _has_a_champion(event, races))


def _has_a_champion(event: Tournament, races: dict[str, Race]) -> Iterator[str]:
    firsts = [standing.player for standing in event.standings if standing.place == 1]
    if event.status is not TournamentStatus.OVER or event.cancelled or len(firsts) != 1:
        yield f"it is {event.status}, with {len(firsts)} in first place"
    for match in event.matches:
        if match.outcome in ("forfeit", "no_show"):
            yield f"match {match.id} was a {match.outcome}, though every bot kept trying"
        elif match.outcome == "played":
            winners = [seat.player.id for seat in races[match.races[-1]].seats if seat.place == 1]
            if match.winner not in winners:
                yield f"match {match.id} went to {match.winner}, but its last race to {winners}"


def logs_are_clean(nodes: list[Node]) -> Iterator[str]:
    for number, node in enumerate(nodes):
        if not node.is_running:
            yield f"node {number} has exited: {node.log[-1000:]}"
        before, *tracebacks = node.log.split("Traceback")
        if tracebacks:
            yield f"node {number} logged {len(tracebacks)}, first: {before[-200:]}Traceback{tracebacks[0][:4000]}"

"""Filling a database with a site's past. Account 0, the regular, has done far more of everything than the others."""

import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from hashlib import md5
from typing import Final, NamedTuple

import msgspec

from impatience_engine import tournaments as engine
from impatience_protocol.clubs import Proposal
from impatience_protocol.tournaments import TournamentStatus
from impatience_server.base.database import Connection
from impatience_server.base.limits import MAX_FOLLOWS
from impatience_server.tournaments.creation import insert_tournament
from impatience_server.tournaments.record import read_tournament, save_tournament
from impatience_server.tournaments.storage import EventCopy
from impatience_server.tournaments.terms import settle_terms

VARIANT: Final = "klondike-1"
SERIES: Final = "weekends"
_WEEKS: Final = 52


class Size(NamedTuple):
    accounts: int
    """Each has a place on every board, today's daily board too."""

    @property
    def races(self) -> int:
        return 10 * self.accounts

    @property
    def field(self) -> int:
        """The entrants of each event."""
        return min(1024, max(16, self.accounts // 192 * 2))


def account_id(number: int) -> str:
    return _made_id(f"account {number}", 14)


def race_id(number: int) -> str:
    return _made_id(f"race {number}", 12)


def _made_id(text: str, length: int) -> str:
    return md5(text.encode()).hexdigest()[:length].translate(str.maketrans("01", "xy"))


_HELPERS: Final = """
CREATE FUNCTION pg_temp.account(i int) RETURNS text LANGUAGE sql IMMUTABLE
AS $$ SELECT translate(left(md5('account ' || i::text), 14), '01', 'xy') $$;
CREATE FUNCTION pg_temp.race(i int) RETURNS text LANGUAGE sql IMMUTABLE
AS $$ SELECT translate(left(md5('race ' || i::text), 12), '01', 'xy') $$;
CREATE FUNCTION pg_temp.bell() RETURNS float8 LANGUAGE sql AS 'SELECT random() + random() + random() - 1.5';
SELECT setseed(0)
"""
_PEOPLE: Final = """
INSERT INTO players (id, name, bot, account, moderator, password_hash, signed_up_at)
SELECT pg_temp.account(i), 'Player ' || i, false, true, i = 0, 'unused', now() - random() * interval '1 year'
FROM generate_series(0, {accounts} - 1) i;
INSERT INTO name_keys SELECT 'is:' || lower(name), id FROM players;
INSERT INTO tokens (hash, player_id) SELECT sha256(uuid_send(gen_random_uuid())), id FROM players;
INSERT INTO visits SELECT id, now() - interval '1 day', now() - interval '2 days' FROM players;
INSERT INTO follows SELECT pg_temp.account(i), pg_temp.account((i + step) % {accounts}), now() - interval '1 week'
FROM generate_series(1, {accounts} - 1) i, generate_series(1, 2) step
UNION ALL SELECT pg_temp.account(0), pg_temp.account(i), now() - interval '1 week' FROM generate_series(1, {follows}) i;
INSERT INTO inbox (player_id, kind, body) SELECT id, 'memo', '{{"kind": "unbanned"}}'
FROM players, generate_series(1, CASE WHEN moderator THEN 10 ELSE 1 END);
INSERT INTO solo_games (player_id, id, variant, won, time_ms, moves, score, hints, undos)
SELECT pg_temp.account(CASE WHEN i % 20 = 0 THEN 0 ELSE i % {accounts} END), md5(i::text), '{variant}', random() < 0.4,
       200000 + i % 100000, 120, 500, 0, 3
FROM generate_series(1, 2 * {accounts}) i;
INSERT INTO cases (kind, player_id, reporter_id, note, is_open)
SELECT 'name', pg_temp.account(i), pg_temp.account(i + 1), 'Too quick', i % 10 = 0
FROM generate_series(1, {accounts} / 20) i;
INSERT INTO moderation_log (moderator_id, act, player_id, case_id, detail, moderator_name, player_name)
SELECT pg_temp.account(0), 'dismiss', player_id, id, '', 'Player 0', 'Player' FROM cases WHERE NOT is_open
"""
# The last races are today's daily attempts, and the year of the regular's attempts comes before them. Of the others,
# one in twenty is a duel's run, which the next one answers, and the rest are rated. The regular is in one in 101.
_RACES: Final = """
CREATE TEMPORARY TABLE plan AS
SELECT i, pg_temp.race(i) AS id, origin, origin <> 'daily' AND i % 20 <> 1 AS has_rival, days_ago,
       pg_temp.account(CASE WHEN days_ago = 0 THEN {races} - i WHEN days_ago > 0 OR i / 2 % 101 = 0 THEN 0
                            ELSE 1 + (i / 2 * 31) % ({accounts} / 2) END) AS player_id,
       pg_temp.account({accounts} / 2 + 1 + ((i - 1) / 2 * 37) % ({accounts} / 2 - 1)) AS rival_id,
       now() - interval '10 min' - coalesce(days_ago * interval '1 day', ({races} - i) * interval '365 days' / {races})
       AS at
FROM generate_series(1, {races}) i,
     LATERAL (SELECT CASE WHEN i > {races} - {accounts} - 365 THEN greatest(0, {races} - {accounts} - i + 1) END
              AS days_ago) day,
     LATERAL (SELECT CASE WHEN days_ago >= 0 THEN 'daily' WHEN i % 20 IN (1, 2) THEN 'duel' ELSE 'queue' END
              AS origin) kind;
INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                   status, removed, version, created_at, waits_until, started_at, ended_at, listed, rated, rating_order)
SELECT id, origin, '{variant}', md5(i::text), false, 900, 3, 'sealed', 0, 1 + has_rival::int, 'over', '{{}}', 5,
       at, at, at, at + interval '5 min', has_rival, has_rival, CASE WHEN has_rival THEN i END
FROM plan;
SELECT setval('rating_order', {races});
INSERT INTO seats (race_id, player_id, status, epoch, n, peak, time_ms, score, done_ms, place, moves, listed, rating,
                   rating_change, ghost)
SELECT id, CASE WHEN seat = 1 AND (has_rival OR origin = 'daily') THEN player_id ELSE rival_id END, 'stopped', 1, 100,
       CASE WHEN random() < 0.4 THEN 52 ELSE (random() * 40)::int END, (240000 * exp(pg_temp.bell()))::int, 300, 300000,
       CASE WHEN has_rival AND i % 3 = 0 THEN 3 - seat ELSE seat END, decode(repeat('000400', 100), 'hex'), has_rival,
       CASE WHEN has_rival THEN 1500 + i % 97 END, CASE WHEN has_rival THEN 24 - 16 * seat END,
       CASE WHEN seat = 2 AND origin = 'duel'
            THEN '{{"seat_id": 1, "status": "stopped", "done_ms": 300000, "steps": [], "is_rival": true}}'::jsonb END
FROM plan, generate_series(1, 1 + has_rival::int) seat
"""
_RESULTS: Final = """
ANALYZE plan, races, seats, players;
INSERT INTO duels (run_id, player_id, variant, rated, status, asked_at, expires_at, answer_id, answerer_id, answered_at)
SELECT pg_temp.race(i - 1), rival_id, '{variant}', true, 'over', at, at, id, player_id, at
FROM plan WHERE origin = 'duel' AND has_rival;
INSERT INTO dailies SELECT current_date - i, '{variant}', md5(i::text) FROM generate_series(0, 365) i;
INSERT INTO daily_attempts (day, variant, player_id, race_id, result_peak, result_ms, is_ranked)
SELECT current_date - days_ago, '{variant}', plan.player_id, race_id, peak, time_ms, true
FROM plan JOIN seats ON race_id = plan.id WHERE origin = 'daily';
INSERT INTO ratings SELECT id, '{variant}', 1500 + 400 * pg_temp.bell(), 100, 18, false, true FROM players;
INSERT INTO best_times SELECT id, '{variant}', 180000 * exp(pg_temp.bell()), pg_temp.race(1), true FROM players;
INSERT INTO best_averages SELECT id, '{variant}', 240000 * exp(pg_temp.bell()), '{{}}', true FROM players;
UPDATE ratings SET mu = 1450 WHERE player_id = pg_temp.account(0);
UPDATE best_times SET time_ms = 200000 WHERE player_id = pg_temp.account(0);
UPDATE best_averages SET time_ms = 260000 WHERE player_id = pg_temp.account(0);
UPDATE daily_attempts SET result_peak = 52, result_ms = 260000 WHERE player_id = pg_temp.account(0)
"""
_PLAIN_INDEXES: Final = """
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
WHERE indrelid IN ('races'::regclass, 'seats'::regclass) AND NOT indisprimary
"""


async def fill(database: Connection, size: Size) -> None:
    """Does nothing if the site is there already."""
    if stored := await database.fetchval("SELECT count(*) FROM players WHERE name LIKE 'Player %' AND account"):
        if stored != size.accounts:
            raise ValueError(f"the kept site has {stored:,} accounts, not {size.accounts:,}")
        return
    values = {"accounts": size.accounts, "races": size.races, "variant": VARIANT}
    async with database.transaction():
        await database.execute(_HELPERS)
        await database.execute(_PEOPLE.format(**values, follows=min(MAX_FOLLOWS - 1, size.accounts // 50)))
        async with _loading_races(database):
            await database.execute(_RACES.format(**values))
        await database.execute(_RESULTS.format(**values))
        await _add_events(database, size)
    await database.execute("VACUUM ANALYZE")
    await database.execute("CHECKPOINT")


@asynccontextmanager
async def _loading_races(database: Connection) -> AsyncIterator[None]:
    """Indexes are quicker to build afterwards, and the rows' references need no check."""
    indexes = await database.fetch(_PLAIN_INDEXES)
    await database.execute(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
    await database.execute("SET session_replication_role = replica; SET maintenance_work_mem = '256MB'")
    yield
    await database.execute("RESET session_replication_role")
    await database.execute(";".join(definition for _, definition in indexes))


async def _add_events(database: Connection, size: Size) -> None:
    """A year of a weekly Swiss, with half as many members again as come to each, and an arena that is paused."""
    chance, year = random.Random(0), datetime(datetime.now(UTC).year - 1, 1, 2, tzinfo=UTC)
    members, founding_id = [account_id(number) for number in range(size.field * 3 // 2)], None
    for week in range(_WEEKS):
        field = [members[0], *chance.sample(members[1:], size.field - 1)]
        event_id = await add_event(database, "swiss", field, 3, year + timedelta(weeks=week), founding_id)
        founding_id = founding_id or event_id
    await database.execute("UPDATE tournaments SET series_id = $1", SERIES)
    await database.execute(
        """INSERT INTO members SELECT tournament_id, player_id, position, name
           FROM entrants JOIN players ON id = player_id"""
    )
    await add_event(database, "arena", members[: size.field], min(37, size.field // 2), datetime.now(UTC), None)


async def add_event(
    database: Connection, format_name: str, field: list[str], rounds: int, at: datetime, founding_id: str | None
) -> str:
    """Returns the id of an event with so many rounds played, which the first of the field organises."""
    is_arena, chance = format_name == "arena", random.Random(at.toordinal())
    asked = {"name": format_name.title(), "format": format_name, "variant": VARIANT}
    asked_for = asked | ({"duration_s": 86_400} if is_arena else {"rounds": rounds})
    terms = settle_terms(msgspec.convert(asked_for, Proposal), at)
    event_id = await insert_tournament(database, field[0], terms, founding_id=founding_id)
    await database.execute("DELETE FROM tournament_deadlines WHERE tournament_id = $1", event_id)
    await database.execute("INSERT INTO entrants SELECT $1, unnest($2::text[])", event_id, field)
    state = engine.start(engine.Rules(format_name, rounds=rounds), field)
    upper, lower = field[: len(field) // 2], field[len(field) // 2 :]
    for number in range(rounds):
        for first, second in zip(upper, lower[number:] + lower[:number], strict=True):
            match = state.add_match(1 if is_arena else number + 1, first, second)
            engine.race_started(state, match.id, race_id(match.id + 1))
            engine.race_ended(state, match.id, chance.choice([first, second]))
    tournament = await read_tournament(database, event_id, copy := EventCopy())
    tournament.event, tournament.started_at, tournament.paused = state, at, is_arena
    tournament.status, tournament.ended_at = (
        (TournamentStatus.RUNNING, None) if is_arena else (TournamentStatus.OVER, at + timedelta(hours=2))
    )
    await save_tournament(database, tournament, copy)
    return event_id

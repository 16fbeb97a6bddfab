"""Changing a tournament's terms."""

from typing import Any, Final

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from impatience_engine.tournaments import FORMATS
from impatience_protocol.clubs import Amendment
from impatience_protocol.tournaments import Terms

from ...base.choices import read_choice
from ...base.chores import Chore, wake_workers
from ...base.errors import Code, Refusal
from ...base.limits import MAX_TITLE_LENGTH, TOURNAMENT_LIFE
from ...players.names import clean_name
from ..briefings import tell_of_new_terms
from ..change import TournamentChange
from ..creation import require_nodes_for
from ..entering.check_in import tell_if_check_in_is_open
from ..terms import clean_entry_code, clean_text, settle_terms
from .acts import log_act

WORDING: Final = frozenset({"name", "description"})
"""The terms that decide nothing, and so may change at any time."""
_UNANNOUNCED: Final = frozenset({"private", "max_entrants", "repeat", "time_zone"}) | WORDING
"""The terms that change nothing for someone who has entered."""

_LATEST_REPEATED: Final = """
SELECT id FROM tournaments WHERE series_id = $1 AND terms->>'repeat' IS NOT NULL AND status <> 'open'
ORDER BY created_at DESC LIMIT 1
"""
_REWORD: Final = """
UPDATE tournaments SET terms = terms || jsonb_build_object($2::text, $3::text), is_name_imposed = is_name_imposed OR $4
WHERE id = $1 OR series_id = $5 AND terms->>$2 = $6
    AND ($4 OR $7 AND repeats_from IS NOT NULL AND NOT (is_name_imposed AND $2 = 'name'))
RETURNING id
"""


async def changed_terms(change: TournamentChange, amendment: Amendment) -> dict[str, Any]:
    """The terms that it gives a new value. A form sends the others too."""
    present = asdict(change.tournament.terms) | {"entry_code": await _entry_code(change)}
    asked = {name: value for name, value in asdict(amendment).items() if value is not UNSET and name in present}
    return {name: value for name, value in asked.items() if value != present[name]}


async def edit(change: TournamentChange, amendment: Amendment) -> None:
    tournament, connection = change.tournament, change.connection
    if not (asked := await changed_terms(change, amendment)):
        return
    if "name" in asked and await connection.fetchval(
        "SELECT is_name_imposed FROM tournaments WHERE id = $1", tournament.first_stage_id
    ):
        raise Refusal(Code.NOT_MODERATOR, "a moderator has named this tournament, and only a moderator can rename it")
    if asked.keys() <= WORDING:
        await reword(change, asked)
    elif not tournament.may_change_rules:
        refused = ", ".join(sorted(asked.keys() - WORDING))
        raise Refusal(Code.ALREADY_STARTED, f"only the name and the description can change now, and not {refused}")
    else:
        await _change_rules(change, asked)
    await log_act(change, "edited")


async def reword(change: TournamentChange, asked: dict[str, Any], by_moderator: bool = False) -> None:
    """The new wording is the event's, and that of the repeat which it has made, unless that was given its own.

    A moderator's name replaces the old one in the whole series, and the organisers can't change it back.
    """
    tournament, old = change.tournament, change.tournament.terms
    new = replace(old, **asked)
    tournament.terms = replace(
        new, name=clean_name(new.name, MAX_TITLE_LENGTH), description=clean_text(new.description)
    )
    made_the_repeat = (
        await change.connection.fetchval(_LATEST_REPEATED, tournament.series_id) == tournament.first_stage_id
    )
    for term in asked:
        rows = await change.connection.fetch(
            _REWORD,
            tournament.first_stage_id,
            term,
            getattr(tournament.terms, term),
            by_moderator and term == "name",
            tournament.series_id,
            getattr(old, term),
            made_the_repeat,
        )
        await change.touch_stages("event_id = ANY($1)", [event_id for (event_id,) in rows])


async def _change_rules(change: TournamentChange, asked: dict[str, Any]) -> None:
    tournament, connection = change.tournament, change.connection
    if "entry_code" in asked:
        entry_code = clean_entry_code(asked.pop("entry_code"))
        await connection.execute("UPDATE tournaments SET entry_code = $2 WHERE id = $1", tournament.id, entry_code)
    old = tournament.terms
    terms = replace(old, **asked)
    # A limit that was only the old format's own gives way to a lower one.
    if "max_entrants" not in asked and old.max_entrants == tournament.format.traits.max_entrants:
        most = FORMATS[read_choice("format", terms.format, FORMATS)].traits.max_entrants
        terms = replace(terms, max_entrants=min(most, old.max_entrants or most))
    terms = settle_terms(terms, change.now, kept_start=old.starts_at)
    if (terms.starts_at or tournament.created_at) + TOURNAMENT_LIFE <= change.now:
        raise Refusal(Code.BAD_START, f"a tournament made over {TOURNAMENT_LIFE.days} days ago needs a start time")
    await _refuse_if_entrants_dont_fit(change, terms)
    await require_nodes_for(connection, terms)
    if (terms.starts_at, terms.repeat) != (old.starts_at, old.repeat):
        tournament.repeats_from = terms.starts_at if terms.repeat else None
        await connection.execute(
            "UPDATE tournaments SET repeats_from = $2 WHERE id = $1", tournament.id, tournament.repeats_from
        )
    tournament.terms = terms
    await connection.execute(
        "UPDATE tournaments SET terms = $2, listed = $3 WHERE id = $1",
        tournament.id,
        msgspec.json.encode(terms).decode(),
        not terms.private,
    )
    await wake_workers(connection, Chore.DEALS)
    if (opens := tournament.check_in_from) and opens > change.now:
        await connection.execute("UPDATE entrants SET checked_in = false WHERE tournament_id = $1", tournament.id)
    await tell_if_check_in_is_open(change)
    if changed := {name for name, value in asdict(terms).items() if value != getattr(old, name)} - _UNANNOUNCED:
        await tell_of_new_terms(change, "rescheduled" if changed == {"starts_at"} else "edited")


async def _refuse_if_entrants_dont_fit(change: TournamentChange, terms: Terms) -> None:
    [(entered, unranked)] = await change.connection.fetch(
        """SELECT count(*), count(*) FILTER (WHERE NOT ranked) FROM entrants JOIN players ON id = player_id
           WHERE tournament_id = $1 AND NOT removed""",
        change.tournament.id,
    )
    if terms.max_entrants and entered > terms.max_entrants:
        raise Refusal(
            Code.ENTRANTS_DONT_FIT,
            f"{entered} have entered, and these terms take {terms.max_entrants}: remove some first",
            limit=terms.max_entrants,
        )
    if terms.rated and unranked:
        raise Refusal(
            Code.ENTRANTS_DONT_FIT, f"a rated tournament is for accounts, and {unranked} of its entrants have none"
        )


async def _entry_code(change: TournamentChange) -> str | None:
    statement = "SELECT entry_code FROM tournaments WHERE id = $1"
    entry_code: str | None = await change.connection.fetchval(statement, change.tournament.first_stage_id)
    return entry_code

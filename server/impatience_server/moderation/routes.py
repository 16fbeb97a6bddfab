from typing import Final

from msgspec import Raw
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import Player
from impatience_protocol.ladder import Case, Docket, ModerationEntry, Report, Ruling

from ..api import answer, caller, node_of, path_id, read_body, reader, transaction
from ..choices import read_choice
from ..errors import Code, Refusal
from ..ids import no_such, read_id, read_number
from ..players.store import read_players
from ..races.rows import read_race
from .acts import log_act, rename, set_banned
from .flags import open_case

_REPORT: Final[Reader[Report]] = Reader(Report)
_RULING: Final[Reader[Ruling]] = Reader(Ruling)
_SHOWN: Final = 100


async def report(request: Request) -> Response:
    node, reporter, asked = node_of(request), await caller(request), await read_body(request, _REPORT)
    player = await node.players.by_id(read_id(asked.player, "player"))
    race = await read_race(node.pool, read_id(asked.race, "race")) if asked.race else None
    if race and not race.seat_of(player.id):
        raise Refusal(Code.NOT_FOUND, "that player has no seat in that race")
    await node.throttle.admit_report(reporter.id)
    note = " ".join("".join(letter if letter.isprintable() else " " for letter in asked.note).split())
    await open_case(
        node.pool, "race" if race else "name", player.id, race.id if race else None, reporter_id=reporter.id, note=note
    )
    return answer({}, 201)


async def _docket_for(request: Request, player: Player) -> Docket:
    """The oldest open cases, flags first, and the latest acts."""
    await require_moderator(request, player)
    pool = node_of(request).pool
    cases = await pool.fetch(
        "SELECT * FROM cases WHERE is_open AND player_id <> $2 ORDER BY reporter_id IS NOT NULL, id LIMIT $1",
        _SHOWN,
        player.id,
    )
    log = await pool.fetch("SELECT * FROM moderation_log ORDER BY id DESC LIMIT $1", _SHOWN)
    named = [row[column] for row in cases for column in ("player_id", "reporter_id")]
    players = await read_players(pool, named + [row[column] for row in log for column in ("player_id", "moderator_id")])
    return Docket(
        [
            Case(
                *(
                    str(row["id"]),
                    row["kind"],
                    players[row["player_id"]],
                    row["race_id"],
                    players.get(row["reporter_id"]),
                ),
                *(row["note"], Raw(row["evidence"]), row["times"], row["opened_at"]),
            )
            for row in cases
        ],
        [
            ModerationEntry(
                row["at"], players.get(row["moderator_id"]), row["act"], players.get(row["player_id"]), row["detail"]
            )
            for row in log
        ],
    )


async def show_docket(request: Request) -> Response:
    return answer(await _docket_for(request, await reader(request) or await caller(request)))


async def rule(request: Request) -> Response:
    moderator = await require_moderator(request, await caller(request))
    ruling, case_id = await read_body(request, _RULING), read_number(request.path_params["case"], "case")
    act = read_choice("act", ruling.act, ("dismiss", "rename", "ban"))
    async with transaction(request) as connection:
        # The player before the case, as a ban locks them before their other cases.
        await connection.execute(
            "SELECT FROM players WHERE id = (SELECT player_id FROM cases WHERE id = $1) FOR NO KEY UPDATE", case_id
        )
        player_id = await connection.fetchval(
            "UPDATE cases SET is_open = false WHERE id = $1 AND is_open RETURNING player_id", case_id
        )
        if player_id is None:
            raise no_such("open case", str(case_id))
        if player_id == moderator.id:
            raise Refusal(Code.NOT_MODERATOR, "a case about you is for another moderator")
        detail = await rename(connection, player_id, ruling.name) if act == "rename" else ""
        if act == "ban":
            await set_banned(connection, player_id, True)
        await log_act(connection, moderator.id, act, player_id, case_id, detail)
    await node_of(request).identity.announce_revocations()
    return answer(await _docket_for(request, moderator))


async def unban(request: Request) -> Response:
    moderator = await require_moderator(request, await caller(request))
    player = await node_of(request).players.by_id(path_id(request, "player"))
    async with transaction(request) as connection:
        await set_banned(connection, player.id, False)
        await log_act(connection, moderator.id, "unban", player.id)
    return answer(await _docket_for(request, moderator))


async def require_moderator(request: Request, player: Player) -> Player:
    if not await node_of(request).pool.fetchval("SELECT moderator FROM players WHERE id = $1", player.id):
        raise Refusal(Code.NOT_MODERATOR, "only a moderator can do that")
    return player


ROUTES = [
    Route("/api/reports", report, methods=["POST"]),
    Route("/api/moderation", show_docket),
    Route("/api/moderation/cases/{case}", rule, methods=["POST"]),
    Route("/api/moderation/bans/{player}", unban, methods=["DELETE"]),
]

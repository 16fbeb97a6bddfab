"""Routes for players' ratings, records and past races, and for the leaderboards."""

from typing import Final

from msgspec.structs import asdict
from starlette.requests import Request

from impatience_protocol.clubs import FoundPlayers
from impatience_protocol.documents import History, PlayedGames, Player
from impatience_protocol.ladder import Leaderboard, Profile, Statistics

from ...base.choices import read_choice
from ...base.errors import Code, Refusal
from ...base.limits import MAX_GAMES_LISTED, MAX_RACES_A_PAGE
from ...node import Node
from ...players.search import accounts_named
from ...races.creation import read_variant
from ...races.listings import history
from ...races.played import ORDERS, describe_games, find_games
from ...ratings.boards import ratings_of, statistics_of
from ...ratings.leaderboards import leaderboard
from ..api import Reply, client_address, query_number
from ..routing import VARIANT, Parameter, Routes

routes = Routes("players")

_LARGEST_BIGINT: Final = 2**63 - 1
_PAGING: Final = {
    "limit": Parameter("The most races in the page", {"type": "integer", "minimum": 1, "maximum": MAX_RACES_A_PAGE}),
    "before": Parameter("The last page's `next`", {"type": "string", "pattern": "^[1-9][0-9]{0,18}$"}),
}
_CHOOSING_GAMES: Final = {
    "variant": VARIANT,
    "order": Parameter("Newest first, or the fastest clears", {"type": "string", "enum": list(ORDERS)}),
    "limit": Parameter("The most games", {"type": "integer", "minimum": 1, "maximum": MAX_GAMES_LISTED}),
}
FOLLOWING: Final = Parameter("Rank only the caller and those whom they follow", {"type": "boolean"})


def is_narrowed(request: Request, reader: Player | None) -> bool:
    """Reads a board's `following`."""
    typed = request.query_params.get("following", "").strip() or "false"
    is_wanted = read_choice("following", typed, ("true", "false", "1", "0")) in ("true", "1")
    if is_wanted and reader is None:
        raise Refusal(Code.UNAUTHORIZED, "a board of those whom you follow needs your token")
    return is_wanted


@routes.get("/api/players", parameters={"name": Parameter("How their names begin", {"type": "string"})})
async def find_players(node: Node, request: Request) -> FoundPlayers:
    """Find up to 10 accounts by name."""
    return FoundPlayers(await accounts_named(node.pool, request.query_params.get("name", "")))


@routes.get("/api/players/{player}")
async def show_profile(node: Node, player_id: str) -> Profile:
    """Get a player and their ratings."""
    player = await node.players.by_id(player_id)
    return Profile(**asdict(player), ratings=await ratings_of(node.pool, player.id))


@routes.get("/api/players/{player}/statistics")
async def show_statistics(node: Node, reader: Player | None, player_id: str) -> Statistics:
    """Get a player's best times, and their record over 1,000 races, overall and against the caller."""
    player = await node.players.by_id(player_id)
    return await statistics_of(node.pool, player.id, reader.id if reader else None)


@routes.get("/api/players/{player}/races", parameters=_PAGING)
async def list_history(node: Node, request: Request, reader: Player | None, player_id: str) -> History:
    """List a player's finished races, newest first, 20 by default. Only that player gets the unlisted ones."""
    player = await node.players.by_id(player_id)
    before = query_number(request, "before", default=_LARGEST_BIGINT, most=_LARGEST_BIGINT)
    limit = query_number(request, "limit", default=20, most=MAX_RACES_A_PAGE)
    return await history(node.pool, player.id, before, limit, with_unlisted=reader == player)


@routes.get("/api/players/{player}/games", parameters=_CHOOSING_GAMES)
async def list_games(node: Node, request: Request, reader: Player | None, player_id: str) -> Reply[PlayedGames]:
    """List a player's games whose seeds are public. Only that player gets the unlisted ones."""
    player, payer = await node.players.by_id(player_id), client_address(request)
    typed = request.query_params.get("variant", "").strip()
    variant = read_variant(typed).name if typed else None
    order = read_choice("order", request.query_params.get("order", "").strip() or "latest", ORDERS)
    limit = query_number(request, "limit", default=MAX_GAMES_LISTED, most=MAX_GAMES_LISTED)
    node.throttle.admit_work(payer)
    found = await find_games(node.pool, player.id, variant, order, limit, is_own=reader == player)
    async with node.throttle.working(payer):
        return Reply(await describe_games(player.id, found))


@routes.get("/api/leaderboards/{variant}", parameters={"variant": VARIANT, "following": FOLLOWING}, refusals=(401,))
async def show_leaderboard(node: Node, request: Request, reader: Player | None, variant: str) -> Leaderboard:
    """List the best players by average of five, by time and by rating, with the caller's places."""
    reader_id = reader.id if reader else None
    return await leaderboard(node.pool, read_variant(variant).name, reader_id, is_narrowed(request, reader))

"""Routes for games that are played in a browser alone. They take a seed, so they can't help in a secret race."""

from msgspec.structs import replace

from impatience_engine import BadSeed, Game, IllegalMove, UnreadableMove
from impatience_engine.moves import parse_move
from impatience_engine.seeds import clean_seed
from impatience_protocol.documents import Player
from impatience_protocol.solo import Outlook, SoloHint, SoloPosition, SoloResults, SoloStatistics

from ...base.errors import Code, Refusal
from ...base.limits import MAX_POSITION_BODY_BYTES, MAX_POSITION_MOVES, MAX_SOLO_GAMES_SENT
from ...base.slices import paced
from ...coach.positions import request_outlook
from ...node import Node
from ...races.creation import read_variant
from ...solo.results import add_results, solo_statistics
from ..routing import Routes

routes = Routes("solo")


@routes.get("/api/me/solo")
async def show_solo_statistics(node: Node, caller: Player) -> SoloStatistics:
    """Get the statistics of the caller's solo games."""
    node.throttle.admit_act(caller.id)
    return await solo_statistics(node.pool, caller.id)


@routes.post("/api/me/solo")
async def add_solo_results(node: Node, caller: Player, body: SoloResults) -> SoloStatistics:
    """Add solo games to the caller's statistics."""
    _require_at_most(MAX_SOLO_GAMES_SENT, len(body.games), "games")
    games = [replace(game, variant=read_variant(game.variant).name) for game in body.games]
    node.throttle.admit_act(caller.id)
    await add_results(node.pool, caller.id, games)
    return await solo_statistics(node.pool, caller.id)


@routes.post("/api/solo/hint", max_body_bytes=MAX_POSITION_BODY_BYTES)
async def give_solo_hint(node: Node, caller: Player, body: SoloPosition) -> SoloHint:
    """Get a useful move in a position, judged by the cards seen so far."""
    game, _ = await _played(node, caller, body)
    with node.throttle.charging(caller.id):
        return SoloHint(game.hint())


@routes.post("/api/solo/outlook", max_body_bytes=MAX_POSITION_BODY_BYTES)
async def ask_for_outlook(node: Node, caller: Player, body: SoloPosition) -> Outlook:
    """Ask the coach whether a position can still be won. While it is `queued`, follow the topic `outlook:{id}`."""
    _, position = await _played(node, caller, body)
    return await request_outlook(node.pool, position, admit=lambda: node.throttle.admit_heavy_work(caller.id))


async def _played(node: Node, caller: Player, typed: SoloPosition) -> tuple[Game, SoloPosition]:
    """Returns the game after the moves, and the position in its clean spelling."""
    _require_at_most(MAX_POSITION_MOVES, len(typed.moves), "moves")
    try:
        position = SoloPosition(read_variant(typed.variant).name, clean_seed(typed.seed), [])
    except BadSeed as error:
        raise Refusal(Code.BAD_SEED, str(error)) from None
    async with node.throttle.working(caller.id):
        game = Game(position.variant, position.seed)
        async for number, move in paced(enumerate(typed.moves, 1)):
            try:
                game.play(move)
            except (IllegalMove, UnreadableMove) as error:
                raise Refusal(Code.MALFORMED, f"move {number}: {error}") from None
            position.moves.append(parse_move(move).text)
    return game, position


def _require_at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise Refusal(Code.MALFORMED, f"expected at most {limit} {things}, but got {count}", limit=limit)

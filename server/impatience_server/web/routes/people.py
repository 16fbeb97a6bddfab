"""Routes for finding a rival: the lobby, follows and challenges."""

from starlette.requests import Request

from impatience_protocol.documents import Player, Race
from impatience_protocol.people import Challenge, Challenges, Follows, Lobby, NewChallenge, OpenSeeks, SeekAnswer

from ...base.database import transaction
from ...base.ids import read_id
from ...lobby.challenge_list import recent_challenges
from ...lobby.presence import followed_by
from ...node import Node
from ...players.follows import add_follow, remove_follow
from ...races.public import describe
from ..routing import Routes

routes = Routes("rivals")


@routes.get("/api/lobby")
async def show_lobby(node: Node) -> Lobby:
    """Count who is online, and who is waiting in each variant."""
    return await node.overview.counts()


@routes.get("/api/seeks", finds_reader=True)
async def list_seeks(node: Node, request: Request) -> OpenSeeks:
    """List the 20 who have waited longest in the queue, without those whom a block keeps from the caller."""
    waiting = await node.overview.waiting()
    return waiting.seen_by(await node.identity.recognise_among(request.headers, waiting.hidden))


@routes.post("/api/seeks/{seek}/accept", refusals=(409,))
async def accept_seek(node: Node, caller: Player, body: SeekAnswer, seek_id: str) -> Race:
    """Race a player who is waiting. `rated` must be as they seek, unless their rated seek is `mixed`."""
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    return describe(await node.queue.answer(seek_id, caller, body.rated))


@routes.get("/api/me/follows")
async def list_follows(node: Node, caller: Player) -> Follows:
    """List those whom the caller follows, and whether each is online or racing."""
    return await followed_by(node.pool, caller.id)


@routes.put("/api/me/follows/{player}")
async def follow(node: Node, caller: Player, player_id: str) -> None:
    """Follow a player."""
    node.throttle.admit_act(caller.id)
    other = await node.players.by_id(player_id)
    async with transaction(node.pool) as connection:
        await add_follow(connection, caller.id, other.id, node.clock.now())
    node.topics.announce("my_follows", caller.id)


@routes.delete("/api/me/follows/{player}")
async def unfollow(node: Node, caller: Player, player_id: str) -> None:
    """Stop following a player."""
    await remove_follow(node.pool, caller.id, (await node.players.by_id(player_id)).id)
    node.topics.announce("my_follows", caller.id)


@routes.get("/api/challenges")
async def list_challenges(node: Node, caller: Player) -> Challenges:
    """List the challenges from and to the caller that are open, or ended in the last 2 minutes."""
    return Challenges(await recent_challenges(node.pool, caller.id, node.clock.now()))


@routes.post("/api/challenges", statuses=(201,), refusals=(404, 409))
async def challenge(node: Node, caller: Player, body: NewChallenge) -> Challenge:
    """Challenge a player to a race.

    Asking again gives the same challenge. If they have asked the caller for the same, theirs is accepted.
    """
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    return await node.challenger.challenge(caller, await node.players.by_id(read_id(body.player, "player")), body)


@routes.post("/api/challenges/{challenge}/accept", refusals=(409,))
async def accept_challenge(node: Node, caller: Player, challenge_id: str) -> Race:
    """Accept a challenge. Both players get `matched`, and asking again gives the same race."""
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    return describe(await node.challenger.accept(challenge_id, caller))


@routes.post("/api/challenges/{challenge}/decline", refusals=(409,))
async def decline_challenge(node: Node, caller: Player, challenge_id: str) -> None:
    """Decline a challenge to the caller."""
    await node.challenger.decline(challenge_id, caller)


@routes.delete("/api/challenges/{challenge}", refusals=(409,))
async def withdraw_challenge(node: Node, caller: Player, challenge_id: str) -> None:
    """Withdraw a challenge of the caller's."""
    await node.challenger.withdraw(challenge_id, caller)

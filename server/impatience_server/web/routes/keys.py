"""Routes for the keys that show commentators the cards."""

from impatience_protocol.commentary import KeyMakers, Keys, NewKey
from impatience_protocol.documents import Player

from ...node import Node
from ...spectating import keys
from ...spectating.keys import scope_of
from ..routing import Routes

routes = Routes("keys")


@routes.get("/api/races/{race}/key-makers")
async def list_race_key_makers(node: Node, race_id: str) -> KeyMakers:
    """List who may make keys to a race's cards."""
    return await keys.key_makers(node.pool, await scope_of(node.pool, "race", race_id))


@routes.get("/api/races/{race}/keys")
async def list_race_keys(node: Node, caller: Player, race_id: str) -> Keys:
    """Host or organiser: list a race's keys."""
    return await keys.list_keys(node.pool, await scope_of(node.pool, "race", race_id), caller)


@routes.post("/api/races/{race}/keys", statuses=(201,), refusals=(409,))
async def make_race_key(node: Node, caller: Player, race_id: str) -> NewKey:
    """Host or organiser: make a key to a commentated race."""
    return await _make(node, caller, "race", race_id)


@routes.delete("/api/races/{race}/keys/{key}")
async def revoke_race_key(node: Node, caller: Player, race_id: str, key_id: str) -> None:
    """Host or organiser: revoke a race's key, and close its sockets."""
    await _revoke(node, caller, "race", race_id, key_id)


@routes.get("/api/tournaments/{tournament}/keys")
async def list_tournament_keys(node: Node, caller: Player, tournament_id: str) -> Keys:
    """Organiser: list a tournament's keys."""
    return await keys.list_keys(node.pool, await scope_of(node.pool, "tournament", tournament_id), caller)


@routes.post("/api/tournaments/{tournament}/keys", statuses=(201,), refusals=(409,))
async def make_tournament_key(node: Node, caller: Player, tournament_id: str) -> NewKey:
    """Organiser: make a key to every race of a commentated tournament."""
    return await _make(node, caller, "tournament", tournament_id)


@routes.delete("/api/tournaments/{tournament}/keys/{key}")
async def revoke_tournament_key(node: Node, caller: Player, tournament_id: str, key_id: str) -> None:
    """Organiser: revoke a tournament's key, and close its sockets."""
    await _revoke(node, caller, "tournament", tournament_id, key_id)


async def _make(node: Node, caller: Player, kind: str, subject_id: str) -> NewKey:
    node.throttle.admit_act(caller.id)
    return await keys.make_key(node.pool, await scope_of(node.pool, kind, subject_id), caller)


async def _revoke(node: Node, caller: Player, kind: str, subject_id: str, key_id: str) -> None:
    await keys.revoke_key(node.pool, await scope_of(node.pool, kind, subject_id), caller, key_id)
    await node.key_holders.announce_revocation()

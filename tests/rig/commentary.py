"""Rooms that have a commentator."""


async def commentated_room(wire, node, host=None, **settings):
    """Returns the room's id, its maker, and a key."""
    host = host or await wire.guest(node)
    race_id = await wire.room(node, host, **{"spectate": "commentated", "deal": "any", "seats": 1} | settings)
    return race_id, host, await wire.post(node, f"/api/races/{race_id}/keys", host)


async def start_alone(wire, node, race_id, who=None):
    racer = await wire.seat(node, race_id, who or await wire.guest(node))
    await racer.send("ready")
    await racer.until("start")
    return racer

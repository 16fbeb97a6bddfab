"""Playing a race alone."""


async def play_alone(wire, node, who, ending="stop", path="/api/daily/vegas"):
    race_id = (await wire.post(node, path, who, variant="vegas"))["id"]
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.until("state", lambda state: state["race"]["status"] == "countdown")
    await node.pass_time(race_id, 3)
    await racer.until("start")
    await racer.send(ending)
    await racer.until("end")
    return race_id

"""Asking for duels, and playing them."""

from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-1")


async def clear_the_offers(node):
    """For nodes that tests share, so that no earlier test's run is taken."""
    await node.sql("UPDATE duels SET is_withdrawn = true, due_at = due_at - interval '1 year'")


async def ask(wire, node, who, variant="klondike-1", **terms):
    response = await wire.request(node, "POST", "/api/duels", who, json={"variant": variant, **terms})
    assert response.status_code == 201, response.text
    return response.json()


async def deal(wire, node, race, who, seed=SEED):
    """A run gets this seed. An answer keeps its run's."""
    await node.sql(
        """UPDATE races SET countdown_s = 0, seed = CASE WHEN capacity = 1 THEN $2 ELSE seed END,
                            grade = CASE WHEN capacity = 1 THEN 'easy' ELSE grade END WHERE id = $1""",
        race["id"],
        seed,
    )
    racer = await wire.seat(node, race["id"], who)
    await racer.send("ready")
    racer.start, racer.race_id = await racer.until("start"), race["id"]
    return racer


async def start(wire, node, who, seed=SEED, **terms):
    return await deal(wire, node, await ask(wire, node, who, **terms), who, seed)


async def play(wire, node, who, moves=(), last_word="stop", after_s=0, seed=SEED, **terms):
    """Plays a duel's race to its end, making the moves so long after the deal. Returns the race."""
    racer = await start(wire, node, who, seed, **terms)
    if after_s:
        await node.pass_time(racer.race_id, after_s)
        racer = await wire.seat(node, racer.race_id, who)
    await racer.send_moves(moves)
    if last_word:
        await racer.send(last_word)
    while (message := await racer.next())["t"] != "end":
        # Against a ghost that is soon done, the race may have ended first.
        assert message["t"] != "error" or message["code"] == "not_playing", message
    return message["race"]


async def duels_of(wire, node, who):
    return [
        (duel["race"], duel["status"], duel["result"]) for duel in (await wire.get(node, "/api/duels", who))["duels"]
    ]

from impatience_engine import read_replay, verify_replay

FIGURES = ("status", "place", "peak", "time_ms", "score", "hints", "undos")


async def verified_replay(wire, node, race_id):
    """Download a replay, and check it against the engine and against the race's result."""
    response = await wire.request(node, "GET", f"/api/races/{race_id}/replay")
    verify_replay(read_replay(response.content))
    replay, race = response.json(), await wire.get(node, f"/api/races/{race_id}")
    for recorded, seat in zip(replay["seats"], race["seats"], strict=True):
        assert [recorded[figure] for figure in FIGURES] == [seat[figure] for figure in FIGURES]
        assert (recorded["player"], len(recorded["moves"])) == (seat["player"]["id"], seat["moves"])
    return replay

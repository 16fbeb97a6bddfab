"""What people do on the way to a table."""

from impatience_engine import Game
from tests.engine.tables import winning_game


async def sit_down(wire, node, person, variant="klondike-1", rivals=0, **settings):
    """Start a race on a winnable deal. Returns the person's game, its winning moves, the race's id and the rivals."""
    seed, moves = winning_game(variant)
    who = await wire.guest(node)
    race_id = await wire.room(node, who, **{"variant": variant, "seed": seed, "seats": 1 + rivals} | settings)
    sockets = [await wire.seat(node, race_id, each) for each in [who] + [await wire.guest(node) for _ in range(rivals)]]
    for socket in sockets:
        await socket.send("ready")
    await sockets[0].until("start")
    await person.become(who)
    await person.visit(f"/race/{race_id}")
    await person.is_at_table()
    return Game(variant, settings.get("seed", seed)), moves, race_id, *sockets[1:]


async def invite(host, variant, seed="", seats=2):
    await host.visit("/")
    await host.page.locator(f"input[value={variant}]").check()
    await host.press("Invite a friend")
    await host.page.locator(f"input[name=seats][value='{seats}']").check()
    await host.page.get_by_label("Seed").fill(seed)
    await host.press("Make the room")
    return await host.race_id()


async def stored_moves(wire, node, person, race_id):
    """End a solo game, and read its moves from the replay."""
    await person.confirm("I'm stuck")
    await person.sees("Game over")
    return [move for _, move in (await wire.get(node, f"/api/races/{race_id}/replay"))["seats"][0]["moves"]]


def deal_where(condition):
    return next(seed for seed in map(str, range(10**5)) if condition(Game("klondike-1", seed)))


def allows(*moves):
    def condition(game):
        return all(move in game.legal_moves() and game.play(move) is not None for move in moves)

    return condition

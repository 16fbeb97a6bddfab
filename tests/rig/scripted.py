"""Play that no hand could make."""

from tests.engine.tables import winning_game

SEED, LINE = winning_game("backbone")
SCOUTED = ["draw"] * 73 + ["restart", *LINE]
BOARD, DAILY = "/api/leaderboards/backbone", "/api/daily/backbone"


async def stock(site):
    await site.sql("INSERT INTO deals (variant, grade, seed) VALUES ('backbone', 'easy', $1)", SEED)


async def practice(wire, site, who, **terms):
    await stock(site)
    race_id = await wire.room(site, who, **{"variant": "backbone", "seats": 1} | terms)
    racer = await wire.seat(site, race_id, who)
    await racer.send("ready")
    await racer.until("start")
    return race_id, racer


async def daily(wire, site, who, through=None):
    await stock(site)
    race_id = (await wire.post(site, DAILY, who))["id"]
    racer = await wire.seat(through or site, race_id, who)
    await racer.send("ready")
    await racer.until("state")
    await site.pass_time(race_id, 3)
    await racer.until("start")
    return race_id, racer


async def finish(racer, moves, first=1, last_word=None):
    await racer.send_moves(moves, first)
    if last_word:
        await racer.send(last_word)
    await racer.until("end")


async def scripted_clear(wire, site, who):
    race_id, racer = await practice(wire, site, who)
    await finish(racer, SCOUTED)
    return race_id

"""Results for the boards."""

from tests.engine.tables import winning_game

from .accounts import a_moderator

SEED, WIN = winning_game("vegas")


async def deal(wire, node, who, **terms):
    """Starts a race against the clock on a deal that `WIN` clears."""
    race_id = await wire.room(node, who, variant="vegas", seats=1, **terms)
    await node.sql("UPDATE races SET seed = $2, wants_deal = false WHERE id = $1", race_id, SEED)
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.until("start")
    racer.race_id = race_id
    return racer


async def clear(wire, node, racer, seconds, hint=False):
    """Clears after so long, and returns the time. The player's races all age alike, and so keep their order."""
    for (race_id,) in await node.sql("SELECT race_id FROM seats WHERE player_id = $1", racer.who["id"]):
        await node.pass_time(race_id, seconds)
    racer = await wire.seat(node, racer.race_id, racer.who)
    if hint:
        await racer.send("hint")
        await racer.until("hint")
    await racer.send_moves(WIN)
    return (await racer.until("end"))["race"]["seats"][0]["time_ms"]


async def stop(racer):
    await racer.send("stop")
    await racer.until("end")


async def dismiss_all(wire, node, moderator):
    """No hand is as quick as a test, so its clears are flagged."""
    for (case_id,) in await node.sql("SELECT id FROM cases WHERE is_open ORDER BY id DESC"):
        await wire.post(node, f"/api/moderation/cases/{case_id}", moderator, act="dismiss")


async def approve(wire, node, who):
    """Dismisses one player's cases, as a new moderator."""
    moderator = await a_moderator(wire, node)
    for (case_id,) in await node.sql("SELECT id FROM cases WHERE is_open AND player_id = $1", who["id"]):
        await wire.post(node, f"/api/moderation/cases/{case_id}", moderator, act="dismiss")


async def age_accounts(node):
    """Tests share one address, where a new account's look at the daily deal would unrank the others."""
    await node.sql("UPDATE players SET signed_up_at = signed_up_at - interval '25 hours'")


async def fill_boards(node, count):
    """Puts accounts `p1`, `p2` and so on, in that order, on every board of Vegas. The daily needs an attempt."""
    await node.sql(
        """WITH made AS (
               INSERT INTO players (id, name, bot, account) SELECT 'p' || i, 'Racer ' || i, false, true
               FROM generate_series(1, $1::int) i RETURNING id, substr(id, 2)::int AS i
           ), race AS (SELECT day, race_id FROM daily_attempts WHERE variant = 'vegas' LIMIT 1),
           rated AS (INSERT INTO ratings SELECT id, 'vegas', 2400 - i, 100, 30, false, true FROM made),
           timed AS (INSERT INTO best_times SELECT id, 'vegas', 30000 + 100 * i, race_id, true FROM made, race),
           means AS (INSERT INTO best_averages SELECT id, 'vegas', 40000 + 100 * i, '{}', true FROM made)
           INSERT INTO daily_entries (day, variant, player_id, race_id, peak, time_ms, ranked)
           SELECT day, 'vegas', id, race_id, 52 - i * 40 / $1::int, 60000 + 100 * i, true FROM made, race""",
        count,
    )

"""What is on TV, what a link's preview says, and what a delay keeps out of both."""

import html
import re

from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-3")


async def preview(wire, node, path, language="en"):
    page = (await wire.request(node, "GET", path, headers={"accept-language": language})).text
    return [
        html.unescape(text) for text in re.findall(r'property="og:(?:title|description)" content="([^"<]*)">', page)
    ]


async def listed_race(wire, node, **settings):
    race = await wire.race(node, node, variant="klondike-3", seed=SEED, **settings)
    await node.sql("UPDATE races SET listed = true WHERE id = $1", race[0])
    return race


async def test_tv_puts_the_best_first_and_keeps_a_delayed_finish_live(wire, own_node):
    node = own_node().start()

    async def programme():
        return {kind: [race["id"] for race in races] for kind, races in (await wire.get(node, "/api/tv")).items()}

    async def finish(winner, loser, loser_moves):
        await loser.send_moves(WIN[:loser_moves])
        await loser.until("ok", n=loser_moves)
        await winner.send_moves(WIN)
        await winner.until("end")

    await wire.race(node, node)
    delayed, *delayed_racers = await listed_race(wire, node, spectate="open", delay_s=60)
    close, *close_racers = await listed_race(wire, node)
    rout, *rout_racers = await listed_race(wire, node)
    assert await programme() == {"live": [delayed, rout, close], "recordings": []}
    strong = (await wire.get(node, f"/api/races/{close}"))["seats"][0]["player"]["id"]
    await node.sql("INSERT INTO ratings VALUES ($1, 'klondike-3', 1900, 50, 30, false, true)", strong)
    assert (await programme())["live"] == [delayed, close, rout]

    running = await preview(wire, node, f"/watch/{delayed}")
    await finish(*close_racers, 80)
    await finish(*rout_racers, 1)
    await finish(*delayed_racers, 40)
    assert await programme() == {"live": [delayed], "recordings": [close, rout]}
    assert (await wire.get(node, "/api/races"))["held"] == [delayed]
    assert await preview(wire, node, f"/replay/{delayed}") == running
    for page in ("race", "challenge"):
        assert (await wire.request(node, "GET", f"/{page}/{delayed}")).headers["location"] == f"/watch/{delayed}"
        assert (await wire.request(node, "GET", f"/{page}/{delayed}", delayed_racers[0].who)).status_code == 200

    await node.pass_time(delayed, 61)
    assert await programme() == {"live": [], "recordings": [close, delayed, rout]}
    assert "won this solitaire race" in (await preview(wire, node, f"/replay/{delayed}"))[1]


async def test_a_preview_says_what_a_link_is_and_keeps_names_as_text(wire, node):
    name = '"><b>{x}&'
    guests = [await wire.guest(node, name=each) for each in (name, "Ben")]
    race_id, _, loser = await wire.match(node, guests, "klondike-3")
    title, description = await preview(wire, node, f"/race/{race_id}")
    assert (name in title, "Ben" in title, "Watch it live" in description) == (True, True, True)
    await loser.send("resign")
    race = (await loser.until("end"))["race"]
    assert (await preview(wire, node, f"/replay/{race_id}", "ru"))[1].startswith(f"В этой гонке побеждает {name}.")
    for number, seat in enumerate(race["seats"]):
        player = seat["player"]
        assert (await preview(wire, node, f"/challenge/{race_id}?seat={number}"))[0].startswith(player["name"])
        assert (await preview(wire, node, f"/player/{player['id']}"))[1].startswith(f"{player['name']} races")
    assert (await wire.request(node, "GET", f"/challenge/{race_id}?seat=2")).status_code == 404

    terms = {"name": name, "format": "swiss", "variant": "vegas", "entry_code": "plum", "description": "Say plum"}
    event = await wire.post(node, "/api/tournaments", await wire.account(node), **terms)
    title, description = await preview(wire, node, f"/tournament/{event['id']}")
    assert title == f"{name} · Impatience"
    assert re.fullmatch(r"A solitaire tournament. Swiss · Vegas[^.]*. Entrants: 0. Entries are open.", description)

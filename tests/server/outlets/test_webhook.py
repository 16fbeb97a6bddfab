import asyncio
import time
from contextlib import asynccontextmanager

from tests.rig.events import attending, deal, ids, order, organise, reaches
from tests.rig.listeners import Chat
from tests.rig.wire import PASSWORD, assert_refused, eventually


async def hurry(node):
    """Ends the pause after a post, but not a node's hold on the outlet while it posts."""
    await node.sql("UPDATE outlets SET busy_until = '-infinity' WHERE busy_until < service_now() + interval '4 s'")


@asynccontextmanager
async def unpaced(node):
    async def keep_hurrying():
        while True:
            await hurry(node)
            await asyncio.sleep(0.1)

    task = asyncio.create_task(keep_hurrying())
    yield
    task.cancel()


async def test_an_event_on_two_nodes_is_told_once_and_in_order(wire, nodes, chat):
    node = nodes[0]
    path, organiser, entrants = await organise(wire, node, 4, name="@everyone **Cup**", webhook_url=chat.url)
    for who, name in zip(entrants, ["Ines", "<!channel>", "@maya_k", "[Olu](evil.com)"], strict=True):
        await wire.request(node, "PUT", "/api/me/name", who, json={"name": name})
    async with unpaced(node), attending(wire, nodes, entrants):
        await wire.post(node, f"{path}/start", organiser)
        podium = await chat.until(kind="podium")
    top, url = "🃏 ＠everyone ∗∗Cup∗∗ · ", node.url + path.replace("api/tournaments", "tournament")
    assert [line for line in chat.lines if line.startswith("•")][:2] == [
        "• Ines – ［Olu］(evil․com)",
        "• ‹!channel› – ＠maya_k",
    ]
    assert chat.lines[:3] == [f"{top}The tournament has started", url, f"{top}Semi-finals · Pairings"]
    assert chat.posts[-2]["text"] == f"{top}Final · Results\n• Ines beat ‹!channel›, 1–0"
    assert podium["text"].split("\n")[:3] == [f"{top}The podium", "🥇 Ines", "🥈 ‹!channel›"]
    assert podium["event"]["tournament"] == path.rpartition("/")[2]
    assert podium["event"]["names"][entrants[1]["id"]] == "<!channel>"
    for kind in ("pairings", "results"):
        assert sorted(item["match"] for item in chat.items(kind)) == ["0", "1", "2"]

    async with unpaced(node):
        await wire.post(node, f"{path}/matches/2/award", organiser, winner=entrants[1]["id"])
        await chat.until(
            kind="podium",
            items=[
                podium["event"]["items"][place] | {"players": [entrants[seed]["id"]], "is_corrected": True}
                for place, seed in enumerate((1, 0, 2, 3))
            ],
        )
    assert chat.posts[-2]["text"].endswith("(corrected)\n• ‹!channel› beat Ines by the organiser's decision")


async def test_a_large_round_is_split_and_paced(wire, node, chat):
    path, organiser, entrants = await organise(wire, node, 28)
    await node.sql("UPDATE players SET name = repeat('𝕏', 40) WHERE id = ANY($1)", ids(entrants))
    await wire.request(node, "PATCH", path, organiser, {"accept-language": "ru"}, json={"webhook_url": chat.url})
    await wire.post(node, f"{path}/start", organiser)
    assert "Пары" in (await chat.until(kind="pairings"))["text"]
    assert chat.heard[1].at - chat.heard[0].at >= 3
    await wire.post(node, f"{path}/cancel", organiser)
    async with unpaced(node):
        await chat.until(kind="cancelled")
    assert [post["event"]["kind"] for post in chat.posts] == ["start", "pairings", "pairings", "cancelled"]
    assert len(chat.items("pairings")) == 12


async def test_a_result_waits_for_the_spectators(wire, node, chat):
    path, organiser, entrants = await organise(wire, node, 2, spectate="open", delay_s=3, webhook_url=chat.url)
    async with unpaced(node):
        [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
        _, loser = await deal(wire, node, match, entrants)
        await chat.until(kind="pairings")
        resigned_at = time.monotonic()
        await loser.send("resign")
        await chat.until(kind="podium")
    assert [post["event"]["kind"] for post in chat.posts[2:]] == ["results", "podium"]
    assert chat.heard[2].at - resigned_at >= 2.9


async def test_a_time_trial_is_told_by_the_round(wire, node, chat):
    terms = {"format": "time_trial", "rounds": 1, "deal": "any", "webhook_url": chat.url}
    path, organiser, entrants = await organise(wire, node, 2, **terms)
    async with unpaced(node), attending(wire, [node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        await reaches(wire, node, path)
        await chat.until(kind="podium")
        # A login rewrites the guest's runs, which are no news.
        account = await wire.account(node)
        await wire.post(node, "/api/login", entrants[0], name=account["name"], password=PASSWORD)
        await reaches(wire, node, path, lambda event: account["id"] in order(event))
        has_all_gone = "SELECT FROM outlets WHERE founding_id = $1 AND id NOT IN (SELECT outlet_id FROM outbox)"
        await eventually(lambda: node.sql(has_all_gone, path.rpartition("/")[2]))
    headings = [post["text"].split("\n")[0].partition(" · ")[2] for post in chat.posts]
    assert headings == ["The tournament has started", "Round 1 · The round is open", "Round 1 · Results", "The podium"]
    assert len(chat.items("results")) == 2


async def test_the_organiser_sees_why_a_trial_line_failed(wire, node, chat):
    path, organiser, _ = await organise(wire, node, 0, webhook_url=chat.url)

    async def trial(answer):
        chat.answers = [answer]
        await hurry(node)
        return await wire.post(node, f"{path}/webhook/trial", organiser)

    failure = (await trial((400, {}, '{"description": "chat not found"}\0')))["failure"]
    assert (failure["cause"], failure["status"], failure["answer"]) == (
        "refused",
        400,
        '{"description": "chat not found"}',
    )
    async with Chat() as unlisted:
        assert (await trial((307, {"location": unlisted.url}, "")))["failure"]["cause"] == "redirected"
        # As if the operator had listed it once.
        await node.sql("UPDATE outlets SET url = $1", unlisted.url)
        assert (await trial(None))["failure"]["cause"] == "not_listed"
        assert not unlisted.heard
    await wire.request(node, "PATCH", path, organiser, json={"webhook_url": chat.url})
    assert (await trial((429, {}, '{"parameters": {"retry_after": 600}}')))["failure"]["status"] == 429
    assert await node.sql("SELECT FROM outlets WHERE busy_until > service_now() + interval '590 s'")
    # Only the next trial may end the wait after the failure, or the failed line would be posted as well.
    await node.sql("UPDATE outlets SET busy_until = '-infinity', retry_at = service_now() + interval '1 h'")
    webhook = await wire.post(node, f"{path}/webhook/trial", organiser)
    assert webhook["tried_at"] != webhook["failure"]["at"]
    assert [post["event"]["kind"] for post in chat.posts] == ["trial"]


async def test_a_series_has_one_address_which_only_its_organisers_read(wire, node, chat):
    path, organiser, [entrant, helper] = await organise(wire, node, 2, webhook_url=f" {chat.url}\n")
    await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", organiser)
    copy = await wire.post(node, f"{path}/copy", helper)
    copied = f"/api/tournaments/{copy['id']}"
    assert (await wire.get(node, copied, helper))["webhook_url"] == chat.url
    await wire.request(node, "DELETE", f"{path}/organisers/{helper['id']}", organiser)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", entrant["id"])
    page = path.replace("api/tournaments", "tournament")
    public = [path, copied, f"{path}/webhook", f"{path}/calendar.ics", page, f"{page}/edit", "/api/me/export"]
    for who in (None, entrant, helper):
        for each in (*public, "/api/tournaments", f"/api/series/{copy['series']}"):
            assert chat.secret not in (await wire.request(node, "GET", each, who)).text, each
        assert (await wire.request(node, "PATCH", path, who, json={"webhook_url": None})).status_code in (401, 403)

    async with Chat() as unlisted:
        asked = {"name": "Plate", "format": "single", "variant": "vegas", "webhook_url": unlisted.url}
        for method, where in (("PATCH", path), ("POST", "/api/tournaments")):
            assert_refused(await wire.request(node, method, where, organiser, json=asked), 400, "bad_address")
    event = await wire.get(node, path, organiser)
    assert (event["name"], event["webhook_url"]) == ("Cup", chat.url)
    await wire.request(node, "PATCH", copied, organiser, json={"webhook_url": ""})
    assert "webhook_url" not in await wire.get(node, path, organiser)
    assert_refused(await wire.request(node, "POST", f"{path}/webhook/trial", organiser), 409, "not_running")

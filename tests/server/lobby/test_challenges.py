import asyncio
import uuid

import pytest

from impatience_client import Client, Refused
from impatience_server.lobby.booking import LOCK
from tests.rig.accounts import play
from tests.rig.solo import play_alone
from tests.rig.wire import PASSWORD, assert_refused, eventually


async def try_challenge(wire, node, sender, recipient, **terms):
    body = {"player": recipient["id"], "variant": "vegas"} | terms
    return await wire.request(node, "POST", "/api/challenges", sender, json=body)


async def challenge(wire, node, sender, recipient, **terms):
    response = await try_challenge(wire, node, sender, recipient, **terms)
    assert response.status_code == 201, response.text
    return response.json()["id"]


def answer(wire, node, who, challenge_id, act):
    return wire.request(node, "POST", f"/api/challenges/{challenge_id}/{act}", who)


async def lobby_of(wire, node, who):
    """It returns once the server has let the socket in."""
    lobby = await wire.socket(node, "/ws/lobby", who)
    await lobby.send("ping")
    await lobby.until("pong")
    return lobby


def news(lobby, challenge_id, status):
    return lobby.until(
        "challenge_news", lambda said: (said["challenge"]["id"], said["challenge"]["status"]) == (challenge_id, status)
    )


async def start(wire, node, race_id, *players):
    racers = [await wire.seat(node, race_id, who) for who in players]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("state", lambda state: state["race"]["status"] == "countdown")
    await node.pass_time(race_id, 3)
    for racer in racers:
        await racer.until("start")
    return racers


async def test_a_challenge_crosses_nodes_and_its_acceptance_matches_both(wire, node, other_node):
    ann, ben, cy = await wire.account(node), await wire.guest(node), await wire.guest(node)
    anns, bens, cys = [await lobby_of(wire, at, who) for at, who in ((node, ann), (other_node, ben), (node, cy))]
    spare = await challenge(wire, node, ann, cy)
    [sent] = set(await asyncio.gather(*(challenge(wire, at, ann, ben, variant=" VEGAS") for at in (node, other_node))))
    sender = {"id": ann["id"], "name": ann["name"], "bot": False, "account": True}
    told = {"id": sent, "from": sender, "variant": "vegas", "rated": False, "status": "open"}
    for lobby in (bens, await wire.socket(node, "/ws/lobby", ben)):
        assert (await lobby.next())["challenge"].items() >= told.items()
    for stranger in (ann, cy):
        assert_refused(await answer(wire, node, stranger, sent, "accept"), 404, "not_found")

    answers = await asyncio.gather(*(answer(wire, at, ben, sent, "accept") for at in (node, other_node)))
    [race_id] = {each.json()["id"] for each in answers}
    race = answers[0].json()
    assert (race["origin"], race["rated"], race["seed"]) == ("challenge", False, None)
    for lobby in (anns, bens):
        await lobby.until("matched", race=race_id)
    await news(cys, spare, "withdrawn")
    assert_refused(await answer(wire, node, ben, sent, "decline"), 409, "challenge_over")

    later = await challenge(wire, node, cy, ben)
    assert_refused(await answer(wire, node, ben, later, "accept"), 409, "already_racing")
    assert_refused(await answer(wire, node, cy, await challenge(wire, node, ann, cy), "accept"), 409, "rival_busy")
    racers = await start(wire, other_node, race_id, ann, ben)
    await racers[0].send("resign")
    await racers[1].until("end")
    assert (await wire.get(node, f"/api/players/{ann['id']}/races"))["races"] == []
    assert (await answer(wire, node, ben, later, "accept")).status_code == 200


async def test_both_hear_of_a_decline_a_withdrawal_and_an_expiry(wire, node, other_node):
    ann, ben = await wire.guest(node), await wire.guest(node)
    lobbies = [await lobby_of(wire, node, ann), await lobby_of(wire, other_node, ben)]
    for status in ("declined", "withdrawn", "expired"):
        sent = await challenge(wire, node, ann, ben)
        await news(lobbies[1], sent, "open")
        for _ in range(2):
            if status == "declined":
                await wire.post(other_node, f"/api/challenges/{sent}/decline", ben)
            elif status == "withdrawn":
                assert (await wire.request(node, "DELETE", f"/api/challenges/{sent}", ann)).status_code == 200
        if status == "expired":
            await node.sql("UPDATE challenges SET ends_at = service_now() WHERE id = $1", sent)
        for lobby in lobbies:
            await news(lobby, sent, status)
        assert_refused(await answer(wire, node, ben, sent, "accept"), 409, "challenge_over")
    replaced = await challenge(wire, node, ann, ben)
    await challenge(wire, node, ann, ben, variant="backbone")
    await news(lobbies[1], replaced, "withdrawn")


async def test_crossing_challenges_make_one_race(wire, node, other_node):
    ann, ben = await wire.guest(node), await wire.guest(node)
    asks = [(node, ann, ben), (other_node, ben, ann)] * 2
    assert len(set(await asyncio.gather(*(challenge(wire, *ask) for ask in asks)))) == 1
    [only] = (await wire.get(node, "/api/challenges", ann))["challenges"]
    assert (await (await wire.socket(node, "/ws/lobby", ben)).until("matched"))["race"] == only["race"]


async def test_only_accounts_of_one_kind_race_rated_and_bad_requests_say_why(wire, node):
    ann, guest = await wire.account(node), await wire.guest(node)
    bots = [await wire.post(node, "/api/me/bots", ann, name=uuid.uuid4().hex) for _ in range(2)]
    for pair in ((ann, guest), (guest, ann), (ann, bots[0]), (bots[0], ann)):
        assert_refused(await try_challenge(wire, node, *pair, rated=True), 400, "unrated_only")
    await challenge(wire, node, *bots, rated=True)
    await challenge(wire, node, guest, bots[0])
    assert_refused(await try_challenge(wire, node, ann, ann), 400, "malformed")
    assert_refused(await try_challenge(wire, node, ann, {"id": "\0"}), 404, "not_found")
    assert_refused(await try_challenge(wire, node, ann, {"id": "bte2"}), 403, "unapproachable")
    assert_refused(await try_challenge(wire, node, ann, guest, variant="chess"), 400, "unknown_variant")
    room = await wire.room(node, ann)
    assert_refused(await try_challenge(wire, node, ann, guest, rematch_of=room), 403, "not_your_race")


async def test_a_block_or_a_deletion_ends_challenges_and_follows(wire, node, other_node):
    ann, pest, leaver = await wire.guest(node), await wire.account(node), await wire.guest(node)
    bot = await wire.post(node, "/api/me/bots", pest, name=uuid.uuid4().hex)
    lobby = await lobby_of(wire, other_node, ann)
    sent = {}
    for who in (pest, leaver):
        sent[who["id"]] = await challenge(wire, node, who, ann)
        await news(lobby, sent[who["id"]], "open")
        for one, other in ((ann, who), (who, ann)):
            assert (await wire.request(node, "PUT", f"/api/me/follows/{other['id']}", one)).is_success
    export = await wire.get(node, "/api/me/export", leaver)
    assert (export["follows"], export["challenges"][0]["to"]) == ([ann["id"]], ann["id"])

    await wire.request(node, "PUT", f"/api/me/blocks/{pest['id']}", ann)
    await news(lobby, sent[pest["id"]], "declined")
    await wire.post(node, "/api/me/delete", leaver)
    await news(lobby, sent[leaver["id"]], "withdrawn")
    for one, other in ((pest, ann), (ann, pest), (bot, ann), (ann, leaver)):
        assert_refused(await try_challenge(wire, node, one, other), 403, "unapproachable")
        assert_refused(await wire.request(node, "PUT", f"/api/me/follows/{other['id']}", one), 403, "unapproachable")
        assert (await wire.get(node, "/api/me/follows", one))["follows"] == []


async def test_nobody_can_be_pestered(wire, own_node):
    node = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    ann, pest, friend, *crowd = [await wire.guest(node) for _ in range(14)]
    for _ in range(3):
        await wire.post(node, f"/api/challenges/{await challenge(wire, node, pest, ann)}/decline", ann)
    refusal = await try_challenge(wire, node, pest, ann)
    assert_refused(refusal, 429, "too_many_challenges")
    assert 3000 < refusal.json()["retry_after_s"] <= 3600
    answers = await asyncio.gather(*(try_challenge(wire, node, stranger, ann) for stranger in crowd))
    assert sorted(each.status_code for each in answers) == [201] * 7 + [429] * 4
    # Racing her ghost doesn't make a stranger's challenge a rematch.
    ghost_race = await play_alone(wire, node, friend, path=f"/api/races/{await play(wire, node, ann)}/ghost")
    assert_refused(await try_challenge(wire, node, friend, ann, rematch_of=ghost_race), 403, "not_your_race")
    await wire.request(node, "PUT", f"/api/me/follows/{friend['id']}", ann)
    await challenge(wire, node, friend, ann)

    assert [(await try_challenge(wire, node, pest, each)).status_code for each in crowd] == [201] * 10 + [429]
    again = [
        await try_challenge(wire, node, pest, each, variant=v) for v in ("backbone", "vegas") for each in crowd[:9]
    ]
    assert [each.status_code for each in again] == [201] * 17 + [429]
    await node.sql("UPDATE challenges SET created_at = created_at - interval '1 h', ends_at = ends_at - interval '1 h'")
    await challenge(wire, node, pest, ann)


async def test_rated_rematches_survive_a_kill_and_are_checked_for_traded_wins(wire, own_node):
    node = own_node().start()
    ann, ben = await wire.account(node), await wire.account(node)
    race_id = None
    for number in range(5):
        assert not await node.sql("SELECT FROM cases")
        sent = await challenge(wire, node, ann, ben, rated=True, rematch_of=race_id)
        if number == 1:
            node.kill()
            node.start()
            assert (await news(await wire.socket(node, "/ws/lobby", ben), sent, "open"))["challenge"]["rated"]
        race_id = (await wire.post(node, f"/api/challenges/{sent}/accept", ben))["id"]
        loser, winner = await start(wire, node, race_id, ann, ben)
        await loser.send("resign")
        assert (await winner.until("end"))["race"]["seats"][1]["rating_change"] > 0
    assert [tuple(row) for row in await node.sql("SELECT kind, count(*) FROM cases GROUP BY 1")] == [("trading", 2)]
    assert len((await wire.get(node, f"/api/players/{ann['id']}/races"))["races"]) == 5


async def test_the_python_client_finds_follows_and_challenges(wire, node, other_node):
    account = await wire.account(node)
    async with Client(node.url) as ann, Client(other_node.url) as ben:
        await ann.become_guest()
        await ben.log_in(account["name"], PASSWORD)
        [found] = await ann.find_players(" " * 200 + account["name"].upper().replace(" ", "\t ")[:-1])
        await ann.follow(found.id)
        incoming = ben.challenges()

        asking = asyncio.create_task(ann.challenge(found.id, "vegas"))
        await ben.decline((await anext(incoming)).id)
        with pytest.raises(Refused, match="declined"):
            await asking

        async def is_online():
            return (await ann.follows())[0].online and (await ann.lobby()).online

        await eventually(is_online)
        await ann.unfollow(found.id)
        assert await ann.follows() == []

        asking = asyncio.create_task(ann.challenge(found.id, "vegas"))
        withdrawn = await anext(incoming)
        asking.cancel()
        await asyncio.wait([asking])
        with pytest.raises(Refused, match="withdrawn"):
            await ben.accept(withdrawn.id)

        asking = asyncio.create_task(ann.challenge(found.id, "backbone"))
        assert await ben.accept((await anext(incoming)).id) == await asking
        await incoming.aclose()


async def test_the_python_client_withdraws_a_challenge_that_is_cancelled_before_its_answer(wire, node):
    ann, ben = await wire.guest(node), await wire.guest(node)
    async with Client(node.url, token=ann["token"]) as client:
        async with node.transaction() as holder:
            await holder.execute(LOCK)
            asking = asyncio.create_task(client.challenge(ben["id"], "vegas"))
            blocked = "SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))"
            await eventually(lambda: node.sql(blocked, holder.get_server_pid()))
            asking.cancel()
        await asyncio.wait([asking])
    assert asking.cancelled()
    assert [each["status"] for each in (await wire.get(node, "/api/challenges", ben))["challenges"]] == ["withdrawn"]

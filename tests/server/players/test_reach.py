"""A block, or a guest's logging in, holds for every way of meeting."""

from tests.rig import duels
from tests.rig.events import organise
from tests.rig.wire import PASSWORD, assert_refused


async def block(wire, node, who, other):
    assert (await wire.request(node, "PUT", f"/api/me/blocks/{other['id']}", who)).is_success


async def test_a_rival_who_is_blocked_offers_no_rematch_and_sees_it_declined(wire, node, other_node):
    race_id, racer, rival, third = await wire.race(node, other_node, node)
    for each in (racer, third):
        await each.send("resign")
    for each in (racer, rival, third):
        await each.until("end")
    await block(wire, node, racer.who, rival.who)
    room = await wire.post(other_node, f"/api/races/{race_id}/rematch", rival.who)
    assert room["invited"][racer.who["id"]] == "declined"
    await third.until("rematch")
    await racer.assert_silent()
    await (await wire.seat(other_node, race_id, racer.who)).assert_silent()
    await (await wire.socket(node, f"/ws/race/{room['id']}", racer.who)).assert_closed(4403, "unapproachable")
    assert (await wire.post(node, f"/api/races/{race_id}/rematch", racer.who))["id"] != room["id"]


async def test_a_block_keeps_a_player_and_their_bots_out_of_ones_rooms_and_unseats_them(wire, node, other_node):
    host, pest = await wire.guest(node), await wire.account(node)
    bot = await wire.post(node, "/api/me/bots", pest, name=f"Bot {pest['id']}")
    room_id = await wire.room(node, host, seats=3)
    seated = await wire.seat(other_node, room_id, pest)
    await block(wire, node, host, pest)
    await seated.assert_closed(4403, "removed")
    for who in (pest, bot):
        await (await wire.socket(node, f"/ws/race/{room_id}", who)).assert_closed(4403, "unapproachable")
    path, organiser, _ = await organise(wire, node, 0)
    await block(wire, node, pest, organiser)
    appointing = await wire.request(node, "PUT", f"{path}/organisers/{pest['id']}", organiser)
    assert_refused(appointing, 403, "unapproachable")


async def test_the_bots_of_a_blocked_player_are_kept_off_in_the_queue_and_in_duels(wire, node):
    await duels.clear_the_offers(node)
    blocker, pest = await wire.guest(node, bot=True), await wire.account(node)
    bot = await wire.post(node, "/api/me/bots", pest, name=f"Bot {pest['id']}")
    await block(wire, node, blocker, pest)
    await duels.play(wire, node, blocker)
    assert len((await duels.ask(wire, node, bot))["seats"]) == 1
    lobbies = [await wire.socket(node, "/ws/lobby", who) for who in (blocker, bot)]
    for lobby in lobbies:
        await lobby.send("seek", variant="backbone")
        await lobby.until("seeking")
    assert len(await node.sql("SELECT FROM seeks WHERE player_id = ANY($1)", [blocker["id"], bot["id"]])) == 2


async def test_those_who_follow_or_block_a_guest_go_with_them_into_their_account(wire, node):
    account = await wire.account(node)
    fan, foe, guest = [await wire.guest(node) for _ in range(3)]
    await wire.request(node, "PUT", f"/api/me/follows/{guest['id']}", fan)
    await block(wire, node, foe, guest)
    await wire.post(node, "/api/challenges", fan, player=guest["id"], variant="vegas")
    await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD)

    def challenge(who, other):
        return wire.request(node, "POST", "/api/challenges", who, json={"player": other["id"], "variant": "vegas"})

    [followed] = (await wire.get(node, "/api/me/follows", fan))["follows"]
    assert followed["player"]["id"] == account["id"]
    assert (await wire.get(node, "/api/challenges", fan))["challenges"] == []
    assert_refused(await challenge(fan, guest), 403, "unapproachable")
    assert_refused(await challenge(account, foe), 403, "unapproachable")
    # A program may have kept the guest's token.
    await wire.get(node, "/api/me", guest)
    assert (await challenge(fan, guest)).is_success

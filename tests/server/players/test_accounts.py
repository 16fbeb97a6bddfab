import asyncio
import json
import uuid

import pytest

from impatience_server.players.lookalikes import keys_of, login_key
from tests.rig.accounts import log_in
from tests.rig.processes import impatience
from tests.rig.wire import PASSWORD, assert_refused


@pytest.mark.parametrize(
    ("name", "other", "are_alike"),
    [
        *[("Anna", twin, True) for twin in ("ANNA", "Аnnа", "Ａｎｎａ", "An\u200bna")],
        ("Bill", "BiII", True),
        ("Bob", "B0B", True),
        ("HOC", "Нос", True),
        ("modern", "rnodern", True),
        ("Straße", "STRASSE", True),
        ("Пётр", "ПЕТР", True),
        ("é", "e\u0301", True),
        ("Аня Ли", "аня  ли", True),
        ("Anna", "Anne", False),
        ("Аня", "Ася", False),
        ("Mila", "Mlia", False),
        ("Мой", "Мои", False),
        ("Zoë", "Zo\u0451", True),
        ("Nick", "Ni\u03f2k", True),
        ("Carl", "\u03f9arl", True),
        ("Ian", "lan", True),
        ("Mia", "Mi\u0307a", True),
        ("Anna", "Anna\U0001d159", True),
        ("Leo", "le0", True),
        ("Ian", "Lan", False),
        ("Iara", "Lara", False),
        ("Iuna", "Luna", False),
    ],
)
def test_which_names_are_alike(name, other, are_alike):
    assert bool({*keys_of(name)} & {*keys_of(other)}) == are_alike


def test_a_login_forgives_turkish_case():
    assert login_key("İpek Işık") == login_key("ipek ışık") == login_key("İPEK IŞIK")


async def test_a_guest_signs_up_keeps_their_history_and_owns_the_name(wire, node, other_node):
    race_id, racer = await wire.race(node)
    await racer.send("stop")
    await racer.until("end")
    account = await wire.post(node, "/api/accounts", racer.who, name=" Аня  Ли ", password=PASSWORD)
    assert (account["id"], account["name"]) == (racer.who["id"], "Аня Ли")
    again = (await log_in(wire, other_node, "\ufeffаНЯ   ли ")).json()
    assert (await wire.get(node, f"/api/players/{again['id']}/races", again))["races"][0]["id"] == race_id
    for name, password in (("Аня Ли", "wrong"), ("nobody\0", PASSWORD)):
        assert_refused(await log_in(wire, node, name, password), 401, "wrong_password")
    for path in ("/api/accounts", "/api/guests"):
        twin = {"name": "Aня ЛИ", "password": PASSWORD}
        assert_refused(await wire.request(node, "POST", path, json=twin), 409, "name_taken")
    assert_refused(
        await wire.request(node, "PUT", "/api/me/name", await wire.guest(node), json=twin), 409, "name_taken"
    )
    for name, password, code in [
        ("a\u200db", PASSWORD, "bad_name"),
        ("a\ufe0f", PASSWORD, "bad_name"),
        ("ab", "short", "bad_password"),
    ]:
        assert_refused(
            await wire.request(node, "POST", "/api/accounts", json={"name": name, "password": password}), 400, code
        )
    [(stored,)] = await node.sql("SELECT password_hash FROM players WHERE id = $1", account["id"])
    assert stored.startswith("$argon2id$")


async def test_of_many_who_ask_for_a_name_at_once_one_gets_it(wire, node, other_node):
    asked = [
        wire.request(at, "POST", "/api/accounts", json={"name": name, "password": PASSWORD})
        for at in (node, other_node)
        for name in ("Solo", "S0LO", "sоlо")
    ]
    assert sorted(response.status_code for response in await asyncio.gather(*asked)) == [201, *[409] * 5]


async def test_logins_end_with_their_sockets_on_every_node(wire, node, other_node):
    first = await wire.account(node)
    second, third = [(await log_in(wire, node, first["name"])).json() for _ in range(2)]
    sockets = [await wire.socket(other_node, "/ws/lobby", who) for who in (first, second, third)]
    for socket in sockets:
        await socket.assert_silent()
    await wire.post(node, "/api/logout", third)
    await sockets[2].assert_closed(4401, "unauthorized")
    await sockets[1].assert_silent()

    change = {"old_password": "not the one", "new_password": "another password"}
    assert_refused(await wire.request(node, "PUT", "/api/me/password", first, json=change), 401, "wrong_password")
    await wire.request(node, "PUT", "/api/me/password", first, json=change | {"old_password": PASSWORD})
    await sockets[1].assert_closed(4401, "unauthorized")
    await sockets[0].assert_silent()
    assert (await log_in(wire, node, first["name"], "another password")).status_code == 200

    reset = await asyncio.to_thread(impatience, "reset-password", first["name"].upper(), DATABASE_URL=node.database_url)
    await sockets[0].assert_closed(4401, "unauthorized")
    assert (await log_in(wire, node, first["name"], reset.stdout.split()[-1])).status_code == 200


async def test_an_account_is_exported_and_deleted_and_its_races_stay(wire, node):
    account = await wire.account(node)
    bot = await wire.post(node, "/api/me/bots", account, name=f"{account['name']} bot")
    racer = await wire.seat(node, race_id := await wire.room(node, account, seats=1), account)
    await racer.send("ready")
    await racer.send("stop")
    await racer.until("end")
    export = await wire.get(node, "/api/me/export", account)
    assert ([race["id"] for race in export["races"]], export["bots"][0]["id"]) == ([race_id], bot["id"])
    assert "argon2" not in str(export)
    assert_refused(await wire.request(node, "POST", "/api/me/delete", account), 401, "wrong_password")
    await wire.post(node, "/api/me/delete", account, password=PASSWORD)
    await racer.assert_closed(4401, "unauthorized")
    assert (await wire.get(node, f"/api/races/{race_id}/replay"))["seats"][0]["name"] == "Anonymous"
    assert_refused(await wire.request(node, "GET", "/api/me", bot), 401, "unauthorized")
    await wire.post(node, "/api/accounts", name=account["name"], password=PASSWORD)


async def overtaken(wire, node, method, path, who, body, meanwhile):
    """Send a request whose body arrives only after something else has happened."""

    async def slowly():
        yield b" "
        await wire.get(node, "/api/me", who)
        await meanwhile
        yield json.dumps(body).encode()

    return await wire.request(node, method, path, who, content=slowly())


async def test_a_slow_request_gets_no_bot_for_a_deleted_account(wire, node):
    owner = await wire.account(node)
    deleting = wire.post(node, "/api/me/delete", owner, password=PASSWORD)
    response = await overtaken(wire, node, "POST", "/api/me/bots", owner, {"name": uuid.uuid4().hex}, deleting)
    assert_refused(response, 401, "unauthorized")


async def test_a_slow_request_does_not_rename_a_new_account(wire, node):
    guest = await wire.guest(node)
    signing_up = wire.post(node, "/api/accounts", guest, name=guest["id"], password=PASSWORD)
    response = await overtaken(wire, node, "PUT", "/api/me/name", guest, {"name": uuid.uuid4().hex}, signing_up)
    assert_refused(response, 409, "has_account")


async def test_a_bot_that_signed_up_can_change_its_password(wire, node):
    guest = await wire.guest(node, bot=True)
    await wire.post(node, "/api/accounts", guest, name=guest["id"], password=PASSWORD)
    change = {"old_password": PASSWORD, "new_password": "another password"}
    assert (await wire.request(node, "PUT", "/api/me/password", guest, json=change)).status_code == 200


async def test_a_bots_tokens_are_revoked_one_by_one(wire, node, other_node):
    owner = await wire.account(node)
    bot = await wire.post(node, "/api/me/bots", owner, name=f"{owner['name']} bot")
    path = f"/api/me/bots/{bot['id']}/tokens"
    spare = await wire.post(node, path, owner)
    socket = await wire.socket(other_node, "/ws/lobby", bot)
    await socket.assert_silent()
    [own] = (await wire.get(node, "/api/me", owner))["bots"]
    await wire.request(node, "DELETE", f"{path}/{own['tokens'][0]['id']}", owner)
    await socket.assert_closed(4401, "unauthorized")
    assert (await wire.get(node, "/api/me", spare))["player"]["bot"] is True


async def test_wrong_passwords_are_limited_by_name_and_by_a_trusted_address_across_nodes(wire, own_node):
    direct = own_node(IMPATIENCE_RATE_LIMITS="on").launch()
    proxied = own_node(IMPATIENCE_RATE_LIMITS="on", IMPATIENCE_TRUSTED_PROXIES="10.0.0.0/8; 127.0.0.1").launch()
    nodes = [direct.wait_until_up(), proxied.wait_until_up()]
    account = await wire.account(direct)
    for attempt in range(12):
        assert (await log_in(wire, nodes[attempt % 2], account["name"])).status_code == 200
    statuses = [(await log_in(wire, nodes[n % 2], account["name"].upper(), "wrong")).status_code for n in range(11)]
    assert statuses == [401] * 10 + [429]

    await direct.sql("INSERT INTO allowances VALUES ('logins from:192.0.2.7', now() + interval '1 h')")
    for hops in ("192.0.2.7", "192.0.2.99, 192.0.2.7, 10.1.1.1"):
        forwarded = {"x-forwarded-for": hops}
        assert [(await log_in(wire, at, "other", headers=forwarded)).status_code for at in nodes] == [401, 429]


async def test_a_name_is_found_with_or_without_the_dots_of_its_letters_and_says_when_it_is_deleted(wire, node):
    who = await wire.post(node, "/api/accounts", None, name="Алёна Берёзкина-Селезнёва", password=PASSWORD)
    for typed, count in (("Алена", 1), ("алёна березкина-сёлезнева", 1), ("Алена Березкина-Селезнях", 0)):
        assert len((await wire.get(node, f"/api/players?name={typed}"))["players"]) == count
    await wire.post(node, "/api/me/delete", who, password=PASSWORD)
    assert (await wire.get(node, f"/api/players/{who['id']}"))["is_deleted"]

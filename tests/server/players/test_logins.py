"""Recovery codes, how logins end, and a guest's races joining an account."""

import asyncio
import uuid

from tests.rig.accounts import NEW_PASSWORD, assert_ended, history, log_in, play, recover, start
from tests.rig.processes import impatience
from tests.rig.wire import PASSWORD, assert_refused


async def test_a_recovery_code_works_once_however_it_is_typed_and_ends_every_login(wire, node, other_node):
    account = await wire.account(node)
    code = account["recovery_code"]
    assert code not in str(await node.sql("SELECT players::text FROM players WHERE id = $1", account["id"]))
    assert code not in str(await wire.get(node, "/api/me/export", account))
    lobby = await wire.socket(other_node, "/ws/lobby", account)
    await lobby.assert_silent()
    for wrong in ({"recovery_code": code[:-1]}, {"recovery_code": ""}, {"name": "nobody\0"}):
        assert_refused(await recover(wire, node, account, **wrong), 401, "wrong_recovery_code")
    assert_refused(await recover(wire, node, account, password="short"), 400, "bad_password")

    typed = f"\ufeff {code.upper().replace('-', ' ', 2)}\r\n"
    answers = await asyncio.gather(
        *[recover(wire, at, account, name=account["name"].upper(), recovery_code=typed) for at in (node, other_node)]
    )
    assert sorted(answer.status_code for answer in answers) == [201, 401]
    [recovered] = [answer.json() for answer in answers if answer.is_success]
    assert (recovered.keys(), recovered["id"]) == (account.keys(), account["id"])
    await lobby.assert_closed(4401, "unauthorized")
    assert lobby.heard[-1]["reason"] == "password_changed"
    await assert_ended(wire, other_node, account, "password_changed")
    assert_refused(await log_in(wire, node, account["name"]), 401, "wrong_password")
    assert (await log_in(wire, node, account["name"], NEW_PASSWORD)).status_code == 200
    assert (await recover(wire, node, recovered)).status_code == 201


async def test_renewing_a_code_takes_the_password_and_the_operators_reset_voids_it(wire, node):
    account = await wire.account(node)
    guess = await wire.request(node, "POST", "/api/me/recovery-code", account, json={"password": "a guess"})
    assert_refused(guess, 401, "wrong_password")
    renewed = account | await wire.post(node, "/api/me/recovery-code", account, password=PASSWORD)
    assert_refused(await recover(wire, node, account), 401, "wrong_recovery_code")
    recovered = (await recover(wire, node, renewed)).json()

    reset = await asyncio.to_thread(impatience, "reset-password", account["name"], DATABASE_URL=node.database_url)
    assert_refused(await recover(wire, node, recovered), 401, "wrong_recovery_code")
    me = await wire.get(node, "/api/me", (await log_in(wire, node, account["name"], reset.stdout.split()[-1])).json())
    assert (me["has_recovery_code"], [memo["kind"] for memo in me["memos"]]) == (False, ["password_reset"])


async def test_wrong_codes_are_limited_but_wrong_passwords_dont_use_up_the_tries(wire, own_node):
    node = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    account = await wire.account(node)
    assert [(await log_in(wire, node, account["name"], "wrong")).status_code for _ in range(11)][-1] == 429
    account = (await recover(wire, node, account)).json()
    statuses = [(await recover(wire, node, account, recovery_code="guess")).status_code for _ in range(11)]
    assert statuses == [401] * 10 + [429]
    assert_refused(await recover(wire, node, account), 429, "too_fast")


async def test_logging_out_ends_the_guests_token_too_and_no_other_login(wire, node, other_node):
    for logs_out_as in ("account", "guest"):
        guest = await wire.guest(node)
        account = await wire.post(node, "/api/accounts", guest, name=uuid.uuid4().hex, password=PASSWORD)
        elsewhere, passing = [(await log_in(wire, node, account["name"])).json() for _ in range(2)]
        await wire.post(node, "/api/logout", passing)
        lobby = await wire.socket(other_node, "/ws/lobby", guest)
        await lobby.assert_silent()
        await wire.post(node, "/api/logout", account if logs_out_as == "account" else guest)
        await lobby.assert_closed(4401, "unauthorized")
        for who in (guest, account):
            await assert_ended(wire, other_node, who, "logged_out")
        assert (await wire.get(node, "/api/me", elsewhere))["player"]["id"] == guest["id"]


async def test_all_the_bots_tokens_are_revoked_at_once(wire, node, other_node):
    owner = await wire.account(node)
    bots = [await wire.post(node, "/api/me/bots", owner, name=uuid.uuid4().hex) for _ in range(2)]
    lobby = await wire.socket(other_node, "/ws/lobby", bots[0])
    await lobby.assert_silent()
    await wire.request(node, "DELETE", "/api/me/bot-tokens", owner)
    await lobby.assert_closed(4401, "unauthorized")
    await assert_ended(wire, node, bots[1], "revoked")
    assert [bot["tokens"] for bot in (await wire.get(node, "/api/me", owner))["bots"]] == [[], []]


async def test_a_guests_races_join_the_account_but_never_as_a_second_seat(wire, node, other_node):
    account, guest, friend = await wire.account(node), await wire.guest(node), await wire.guest(node)
    alone, with_friend = await play(wire, node, guest), await play(wire, node, guest, friend)
    against_itself = await play(wire, node, guest, account)
    ghost = await play(wire, node, friend, race_id=(await wire.post(node, f"/api/races/{alone}/ghost", friend))["id"])
    commentated = await wire.room(node, account, spectate="commentated", deal="any")
    await wire.post(node, f"/api/races/{commentated}/keys", account)
    await wire.seat(node, commentated, guest)
    login = {"name": account["name"], "password": PASSWORD}

    await wire.post(other_node, "/api/login", guest, **login, join_guest=False)
    await wire.request(other_node, "POST", "/api/login", guest, json=login | {"password": "a guess"})
    for headers in ({}, {"origin": "http://elsewhere.test"}):
        await log_in(wire, node, account["name"], headers=headers | {"cookie": f"impatience_token={guest['token']}"})
    assert await history(wire, node, account) == {against_itself}

    await asyncio.gather(*[wire.post(at, "/api/login", guest, **login) for at in (node, other_node)])
    assert await history(wire, node, account) == {alone, with_friend, against_itself}
    assert await history(wire, node, guest) == {against_itself}
    for race_id, seated in [(ghost, [friend, account]), (against_itself, [guest, account]), (commentated, [guest])]:
        seats = (await wire.get(node, f"/api/races/{race_id}"))["seats"]
        assert [seat["player"]["id"] for seat in seats] == [who["id"] for who in seated]


async def test_a_bots_races_dont_join_a_persons_account(wire, node):
    account, bot = await wire.account(node), await wire.guest(node, bot=True)
    await play(wire, node, bot)
    await wire.post(node, "/api/login", bot, name=account["name"], password=PASSWORD)
    assert await history(wire, node, account) == set()


async def test_joining_gives_nobody_a_second_daily_attempt(wire, own_node, not_near_midnight):
    node = own_node().start()
    account, guest = await wire.account(node), await wire.guest(node)

    async def attempt(who, variant):
        return (await wire.post(node, f"/api/daily/{variant}", who))["id"]

    own = await play(wire, node, account, race_id=await attempt(account, "vegas"))
    await play(wire, node, guest, race_id=await attempt(guest, "vegas"))
    done = await play(wire, node, guest, race_id=await attempt(guest, "backbone"))
    await start(wire, node, under_way := await attempt(guest, "klondike-1"), guest)
    await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD)

    assert [await attempt(account, each) for each in ("vegas", "backbone", "klondike-1")] == [own, done, under_way]
    assert await attempt(guest, "backbone") == done
    assert await history(wire, node, account) == {own, done}
    assert (await wire.seat(node, under_way, account)).state["view"]
    assert (await wire.request(node, "GET", f"/api/races/{done}/replay", account)).status_code == 409
    await wire.post(node, "/api/accounts", guest, name="Second", password=PASSWORD)
    board = (await wire.get(node, "/api/daily/backbone"))["board"]
    assert [(entry["player"]["id"], entry["race"]) for entry in board] == [(account["id"], done)]

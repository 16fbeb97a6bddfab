"""A series' members and their links, a roster that stays closed, and the opening of check-in."""

from datetime import UTC, datetime, timedelta

from tests.rig.accounts import ban
from tests.rig.events import attending, organise, reaches
from tests.rig.wire import PASSWORD, assert_refused


async def club(wire, node, text, **terms):
    path, organiser, _ = await organise(wire, node, 0, **terms)
    roster = await wire.post(node, f"{path}/roster", organiser, text=text)
    return path, organiser, [each["code"] for each in roster["invitations"]]


def enter(wire, node, path, who, **body):
    return wire.request(node, "POST", f"{path}/entrants", who, json=body)


async def test_a_member_has_one_row_of_the_season_whichever_device_they_play_on(wire, node, other_node):
    path, organiser, (annas, boriss) = await club(wire, node, "Anna\nBoris")
    phone, desktop, boris = [await wire.guest(node) for _ in range(3)]

    async def play(at, order):
        async with attending(wire, [node, other_node], order):
            await wire.post(node, f"{at}/start", organiser)
            await reaches(wire, node, at)
        return f"/api/tournaments/{(await wire.post(node, f'{at}/copy', organiser))['id']}"

    await wire.post(node, f"{path}/entrants", phone, code=annas)
    await wire.post(node, f"{path}/entrants", boris, code=boriss)
    second = await play(path, [phone, boris])
    invitee = await wire.post(node, f"{path}/code", None, code=annas, claim=True)
    assert (invitee["name"], invitee["next"]) == ("Anna", second.split("/")[-1])
    assert_refused(await enter(wire, node, second, desktop), 403, "needs_code")
    await wire.post(other_node, f"{second}/entrants", desktop, code=annas)
    assert_refused(await enter(wire, node, second, phone), 403, "code_used")
    series = (await wire.post(node, f"{second}/entrants", boris))["series"]
    third = await play(second, [desktop, boris])

    [anna, _] = (await wire.get(node, f"{third}/roster", organiser))["invitations"]
    await wire.request(node, "DELETE", f"{third}/invitations/{anna['id']}", organiser)
    assert_refused(await enter(wire, node, third, phone), 403, "needs_code")
    assert_refused(await enter(wire, node, third, phone, code=annas), 403, "wrong_code")
    table = (await wire.get(node, f"/api/series/{series}"))["table"]
    assert [(row["player"], row["points"], row["played"]) for row in table] == [
        (desktop["id"], 4, 2),
        (boris["id"], 2, 2),
    ]


async def test_an_entry_moves_to_another_device_only_when_claimed(wire, node):
    path, organiser, (annas, boriss, claras) = await club(wire, node, "Anna\nBoris\nClara", max_entrants=3)
    phone, desktop, boris, clara = [await wire.guest(node) for _ in range(4)]
    for who, code in ((phone, annas), (boris, boriss), (clara, claras)):
        await wire.post(node, f"{path}/entrants", who, code=code)
    lobby = await wire.socket(node, "/ws/lobby", phone)
    event = await wire.post(node, f"{path}/entrants", desktop, code=annas, claim=True)
    assert [each["player"] for each in event["entrants"]] == [desktop["id"], boris["id"], clara["id"]]
    assert (await lobby.until("briefing"))["reason"] == "moved"
    await wire.request(node, "DELETE", f"{path}/entrants/{clara['id']}", organiser)
    assert_refused(await enter(wire, node, path, phone, code=claras, claim=True), 403, "removed_from_event")
    await wire.post(node, f"{path}/start", organiser)
    assert_refused(await enter(wire, node, path, phone, code=annas), 403, "code_used")
    await wire.post(node, f"{path}/cancel", organiser)
    assert_refused(await enter(wire, node, path, phone, code=annas, claim=True), 409, "entries_closed")


async def test_a_login_passes_a_guests_name_only_to_an_account_with_no_other(wire, node):
    path, organiser, codes = await club(wire, node, "Anna\nBoris\nClara")
    annas_browser, claras_browser = await wire.guest(node), await wire.guest(node)
    boris, clara = await wire.account(node), await wire.account(node)
    for who, code in zip((annas_browser, boris, claras_browser), codes, strict=True):
        await wire.post(node, f"{path}/entrants", who, code=code)
    following = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', organiser))['id']}"
    for guest, account in ((annas_browser, boris), (claras_browser, clara)):
        await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD)
        await wire.post(node, f"{following}/entrants", account)
    roster = (await wire.get(node, f"{following}/roster", organiser))["invitations"]
    assert [each["player"] and each["player"]["id"] for each in roster] == [None, boris["id"], clara["id"]]
    # Deleting an account ends the links that it holds.
    assert await node.sql("SELECT FROM invitations WHERE player_id = $1", annas_browser["id"])


async def test_an_organiser_uses_no_members_link_and_an_emptied_roster_stays_closed(wire, node):
    path, organiser, [code] = await club(wire, node, "Anna")
    await wire.post(node, f"{path}/entrants", organiser, code=code)
    anna, stranger = await wire.guest(node), await wire.guest(node)
    await wire.post(node, f"{path}/entrants", anna, code=code)
    [invitation] = (await wire.get(node, f"{path}/roster", organiser))["invitations"]
    assert invitation["player"]["id"] == anna["id"]
    await wire.request(node, "DELETE", f"{path}/invitations/{invitation['id']}", organiser)
    assert_refused(await enter(wire, node, path, stranger), 403, "needs_code")
    assert (await wire.post(node, f"{path}/copy", organiser))["needs_code"]
    await wire.request(node, "PATCH", f"{path}/roster", organiser, json={"is_closed": False})
    await wire.post(node, f"{path}/entrants", stranger)


async def test_an_edit_of_the_game_or_the_format_keeps_the_limits(wire, node):
    path, organiser, _ = await organise(wire, node, 0, format="round_robin", time_limit_s=900, max_entrants=32)
    for term, value in (("variant", "freecell"), ("variant", "backbone"), ("format", "swiss")):
        before = await wire.get(node, path)
        after = (await wire.request(node, "PATCH", path, organiser, json={term: value})).json()
        assert {key for key in before if before[key] != after[key]} - {"version", "log", "traits"} == {term}


async def test_entrants_are_told_once_that_check_in_has_opened(wire, node, other_node):
    starts_at = datetime.now(UTC) + timedelta(hours=1, seconds=2)
    path, organiser, [who] = await organise(wire, node, 1, check_in=True, starts_at=starts_at.isoformat())
    briefing = await (await wire.socket(other_node, "/ws/lobby", who)).until("briefing")
    assert (briefing["reason"], briefing["must_check_in"]) == ("check_in", True)
    await wire.post(node, f"{path}/entrants", organiser)
    await wire.post(node, f"{path}/check-in", who)
    told = await node.sql("SELECT player_id, is_read FROM inbox WHERE subject = $1", path.split("/")[-1])
    assert [tuple(row) for row in told] == [(who["id"], True)]
    await wire.post(node, f"{path}/cancel", organiser)


async def test_an_unbanned_co_organiser_reads_no_links_through_their_copy(wire, node):
    path, organiser, _ = await club(wire, node, "Anna")
    helper = await wire.account(node)
    await wire.request(node, "PUT", f"{path}/organisers/{helper['id']}", organiser)
    copy = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', helper))['id']}"
    moderator = await ban(wire, node, helper)
    await wire.request(node, "DELETE", f"/api/moderation/bans/{helper['id']}", moderator)
    helper = await wire.post(node, "/api/login", name=helper["name"], password=PASSWORD)
    assert (await wire.get(node, copy))["organisers"] == [organiser["id"]]
    for secret in ("roster", "webhook"):
        assert_refused(await wire.request(node, "GET", f"{copy}/{secret}", helper), 403, "not_organiser")

"""The boards, the average of five, and what a player is told before a result is lost to them."""

import re

from playwright.async_api import expect

from tests.rig.accounts import a_moderator
from tests.rig.boards import SEED, WIN, age_accounts, approve, clear, deal, dismiss_all, fill_boards
from tests.rig.browser import PHONE
from tests.rig.solo import play_alone


async def test_a_player_follows_their_average_and_finds_their_place(chromium, wire, own_node, not_near_midnight):
    node = own_node().start()
    ann, ben, moderator = await wire.account(node), await wire.account(node), await a_moderator(wire, node)
    await age_accounts(node)
    await play_alone(wire, node, ann)
    await fill_boards(node, 120)
    await node.sql("INSERT INTO follows VALUES ($1, 'p7', now())", ann["id"])
    for seconds in (61, 72, 55, 83):
        await clear(wire, node, racer := await deal(wire, node, ann), seconds)
    person = await chromium.person(node, PHONE)
    await person.become(ann)
    await person.visit(f"/race/{racer.race_id}")
    await person.sees("Clear 1 more deal to get an average. A time with a question mark counts once")
    await expect(person.page.locator(".average li").first).to_have_text(re.compile(r"^1:0\d\.\d\?$"))
    await dismiss_all(wire, node, moderator)
    await person.page.reload()
    await expect(person.page.locator(".average p")).to_have_text("Clear 1 more deal to get an average.")

    racer = await deal(wire, node, ann)
    await person.visit(f"/race/{racer.race_id}")
    await person.is_at_table()
    await person.press("New deal")
    await person.sees("A deal that you leave counts as your worst of five.")
    await expect(person.page.locator("dialog .average li:not(.to-come)")).to_have_count(4)
    await person.press("Cancel")
    await person.press("Hint")
    await person.sees("With a hint, this time goes on no leaderboard")
    await person.press("Cancel")
    assert await node.sql("SELECT FROM seats WHERE hints > 0") == []
    await person.confirm("Hint")
    await expect(person.page.locator(".slot.hinted")).to_have_count(1)
    await person.confirm("I'm stuck")
    await person.sees("That is your best average yet.")
    await expect(person.page.locator(".average")).to_contain_text("With a hint")
    await expect(person.page.locator(".average strong")).to_contain_text("1:12")

    await person.visit("/leaderboard/vegas")
    await person.sees("You are #121.")
    await expect(person.page.locator("#by_average tr.mine")).to_contain_text("121")
    await person.page.get_by_role("link", name="People I follow").click()
    await person.sees("You are #2.")
    await person.assert_accessible()
    await person.visit("/daily/vegas?following=true")
    await person.sees("You beat 0% of the other players.")
    await person.sees("Among those you follow")
    await expect(person.page.locator(".sheet tbody tr")).to_have_count(2)

    await person.become(ben)
    await person.visit("/daily/vegas")
    await play_alone(wire, node, await wire.guest(node))
    await person.press("Play today's deal")
    await person.sees("so your result won't be ranked")
    await person.press("Play unranked")
    await person.skip_countdown(node)
    await person.confirm("I'm stuck")
    await person.sees("so your result isn't ranked")


async def test_an_open_result_shows_a_held_rating_once_it_is_approved(chromium, wire, own_node):
    node = own_node().start()
    ann, ben = await wire.account(node), await wire.account(node)
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'fair', $1)", SEED)
    race_id, winner, loser = await wire.match(node, [ann, ben], rated=True)
    await loser.send_moves(WIN[:1])
    await loser.until("ok")
    await winner.send_moves(WIN)
    await winner.until("end")
    person = await chromium.person(node, PHONE)
    await person.become(ben)
    await person.visit(f"/race/{race_id}")
    await person.sees("The ratings will change only once")
    await approve(wire, node, ann)
    await expect(person.page.locator(".outcome .change")).to_contain_text("−")
    await expect(person.page.get_by_text("The ratings will change only once")).to_have_count(0)

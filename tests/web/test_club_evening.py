"""A club's whole evening. The organiser and Vera, on a phone and in Russian, are at browsers; the rest are programs."""

import asyncio
import os
from itertools import count

import pytest
from playwright.async_api import expect

from impatience_engine import Game
from tests.rig.browser import DESKTOP, PHONE
from tests.rig.clipboard import copied_by
from tests.rig.events import deal, live, reaches
from tests.rig.time_trials import SEED, WIN, answer_call, finish, stock_the_known_deal

NAME = "Пасьянс по пятницам"
MEMBERS = "Анна Борис Вера Глеб Дарья Егор Жанна Захар Инна Кирилл Лев Мария Нина".split()  # noqa: SIM905
PASTED = "Имя\tТелефон\r\n\r\n" + "".join(f" {name}\t555-01\r\n" for name in MEMBERS) + "вера \t\r\n"
TO_FIRST_CARD_HOME = WIN[: [move.endswith(">f") for move in WIN].index(True) + 1]
NO_SHOW_S = 600


class Evening:
    def __init__(self, wire, node, organiser, vera):
        self.wire, self.node, self.organiser, self.vera = wire, node, organiser, vera
        self.members = {}
        self._steps = count(1)

    async def photograph(self, step, *people):
        """With SCREENSHOTS set to a directory, keep pictures of these people's pages at both sizes."""
        if not (directory := os.environ.get("SCREENSHOTS")):
            return
        number = next(self._steps)
        for person in people:
            own, role = person.page.viewport_size, "vera" if person is self.vera else "organiser"
            for size in (DESKTOP["viewport"], PHONE["viewport"]):
                await person.page.set_viewport_size(size)
                await person.page.wait_for_timeout(200)
                await person.page.screenshot(path=f"{directory}/{number:02}-{step}-{role}-{size['width']}.png")
            await person.page.set_viewport_size(own)

    async def make_the_event(self):
        page = self.organiser.page
        await self.organiser.visit("/tournaments/new")
        await page.get_by_role("textbox", name="Name").fill(NAME)
        await page.locator("[name=format]").select_option("time_trial")
        await page.locator("[name=rounds]").fill("1")
        await page.get_by_text("Rounds and play-off").click()
        await page.get_by_label("Play-off for the best").select_option("single")
        await page.get_by_text("Time limits, deals").click()
        await page.get_by_label("Time to turn up").fill(str(NO_SHOW_S))
        await self.photograph("form", self.organiser)
        await self.organiser.press("Create it")
        await self.organiser.sees("Nobody has entered yet")
        await self.photograph("made", self.organiser)
        self.path = f"/api/tournaments/{page.url.rpartition('/')[2]}"
        # The form doesn't offer this, and the evening's countdowns would add 20 s.
        maker = await self.organiser.identity()
        assert (await self.wire.request(self.node, "PATCH", self.path, maker, json={"countdown_s": 0})).is_success

    async def paste_the_roster(self):
        await self.organiser.page.get_by_role("link", name="Roster").click()
        await self.organiser.page.get_by_label("Names, one on each line").fill(PASTED)
        await self.organiser.sees("Named twice, or on the roster already: Вера.")
        await self.photograph("preview", self.organiser)
        await self.organiser.press("Add 13 names")
        await self.organiser.sees("0 of 13 have come")
        return await self.personal_links()

    async def personal_links(self):
        links = dict(line.split(": ") for line in (await copied_by(self.organiser, "Copy all links")).splitlines())
        assert list(links) == MEMBERS
        return links

    async def let_in_all_but_nina(self, links):
        await self.vera.page.goto(links["Вера"])
        await self.vera.sees("Вас пригласили.")
        await self.photograph("invited", self.vera)
        await self.vera.press("Участвовать")
        await self.vera.sees("Вы в списке")
        for name in (name for name in MEMBERS if name not in ("Вера", "Нина")):
            self.members[name] = who = await self.wire.guest(self.node, name=name)
            await self.wire.post(self.node, f"{self.path}/entrants", who, code=links[name].partition("#code=")[2])
        await self.organiser.sees("12 of 13 have come")
        await self.organiser.sees("Not entered: Нина")
        await self.photograph("entered", self.vera, self.organiser)

    async def edit_and_announce(self):
        page = self.organiser.page
        await page.get_by_role("link", name=NAME).click()
        await page.get_by_role("link", name="Edit").click()
        await page.get_by_label("Description").fill("Победителю — торт.")
        await page.get_by_text("Rounds and play-off").click()
        await page.get_by_label("Play-off for the best").select_option("double")
        await self.organiser.press("Save")
        await self.vera.sees("Победителю — торт.")
        await self.vera.sees("до двух поражений")
        await self.organiser.press("Announce")
        await page.get_by_role("dialog").get_by_role("textbox").fill("Начинаем через минуту")
        await self.organiser.press("Send")
        await self.vera.sees("Начинаем через минуту")
        await self.photograph("edited", self.vera, self.organiser)

    async def race_the_time_trial(self):
        """Anna clears the table, and Boris nearly does. Vera brings one card home, and then Gleb does."""
        vera = self.vera
        await stock_the_known_deal(self.node)
        await self.organiser.press("Start now")
        await expect(vera.page.locator("#call")).to_contain_text("Тур 1")
        await self.photograph("called", vera, self.organiser)
        await vera.press("Играть")
        await vera.sees("Готовы: 1 из 12.")
        await self.photograph("trial-room", vera, self.organiser)
        racers = {name: await answer_call(self.wire, self.node, who) for name, who in self.members.items()}
        for racer in racers.values():
            await racer.send("ready")
        for racer in racers.values():
            await racer.until("start")
        await vera.is_at_table()
        await vera.play(Game("klondike-1", SEED), TO_FIRST_CARD_HOME, "touch")
        await finish(racers.pop("Анна"), WIN)
        await finish(racers.pop("Борис"), WIN[:-1])
        await expect(vera.page.locator("#rivals")).to_contain_text("1. Анна")
        await self.organiser.sees("Finished: 2 of 12.")
        await self.photograph("trial-table", vera, self.organiser)
        await vera.confirm("Тупик")
        await vera.sees("Закончили: 3 из 12.")
        await self.photograph("trial-done", vera)
        await finish(racers.pop("Глеб"), TO_FIRST_CARD_HOME)
        for racer in racers.values():
            await finish(racer)
        await vera.sees("3-е место из 12")
        event = await reaches(self.wire, self.node, self.path, lambda event: event["next"])
        assert [row["points"] for row in event["standings"]] == [12, 11, 10, 9] + [0] * 8
        self.bracket = f"/api/tournaments/{event['next']}"
        await expect(vera.page.locator("#call")).to_contain_text("Борис")
        await vera.sees("Следующая гонка уже ждёт.")
        await expect(vera.page.get_by_text("Мы вас позовём.")).to_be_hidden()
        await self.photograph("trial-result", vera, self.organiser)
        await self.organiser.page.get_by_role("link", name="To the play-off").click()

    async def match_of(self, *names):
        """Their live match in the play-off, once there is one."""

        def theirs(event):
            in_it = lambda match: {event["players"][player]["name"] for player in match["players"]}  # noqa: E731
            return next((match for match in live(event) if in_it(match) == set(names)), None)

        return theirs(await reaches(self.wire, self.node, self.bracket, theirs))

    async def vera_answers(self, stage, rival):
        race_id = (await self.match_of("Вера", rival))["live_race"]
        await expect(self.vera.page.locator("#call")).to_contain_text(f"{stage} соперник: {rival}")
        await self.vera.press("Играть")
        await self.vera.page.wait_for_url(f"**/{race_id}")
        await self.vera.sees("Опаздывающих ждём ещё")
        return race_id

    async def vera_meets(self, stage, rival):
        race_id = await self.vera_answers(stage, rival)
        socket = await self.wire.seat(self.node, race_id, self.members[rival])
        await socket.send("ready")
        await socket.until("start")
        await self.vera.is_at_table()
        return socket

    async def lose_a_match_across_a_crash(self):
        vera = self.vera
        await self.vera_meets("Верхняя сетка, тур 1", "Борис")
        await vera.page.touchscreen.tap(*await vera.place_of("s"))
        await expect(vera.page.locator("#board [data-pile=w][data-face]")).to_have_count(1)
        await self.photograph("match", vera, self.organiser)
        self.node.kill()
        for person in (vera, self.organiser):
            await expect(person.page.locator("#reconnecting")).to_be_visible()
        await self.photograph("crash", vera, self.organiser)
        await asyncio.to_thread(self.node.start)
        for person in (vera, self.organiser):
            await expect(person.page.locator("#reconnecting")).to_be_hidden()
        await vera.page.touchscreen.tap(*await vera.place_of("s"))
        await expect(vera.page.locator("#board [data-pile=w][data-face]")).to_have_count(2)
        await vera.visit("/")
        await expect(vera.page.locator("#call")).to_contain_text("К столу")
        await self.photograph("strayed", vera)
        await vera.press("К столу")
        await vera.is_at_table()
        await vera.confirm("Сдаться")
        await vera.sees("Вы сдались.")
        await vera.sees("Вы продолжаете в нижней сетке")
        await vera.sees("Мы вас позовём.")
        await self.photograph("lost", vera, self.organiser)

    async def wait_twice_for_gleb(self):
        race_id = (await self.match_of("Анна", "Глеб"))["live_race"]
        anna = await self.wire.seat(self.node, race_id, self.members["Анна"])
        await anna.send("ready")
        await anna.until("state", lambda state: any(seat["status"] == "ready" for seat in state["race"]["seats"]))
        await self.organiser.press("Анна – Глеб")
        await self.organiser.sees("Not ready yet: Глеб.")
        await self.photograph("latecomer", self.organiser)
        await self.organiser.press("Close")
        await self.node.pass_time(race_id, 2 * NO_SHOW_S)
        race_id = await self.vera_answers("Нижняя сетка, тур 1", "Глеб")
        await self.photograph("no-show-room", self.vera, self.organiser)
        await self.node.pass_time(race_id, 2 * NO_SHOW_S)
        await self.vera.sees("(Глеб) не вышел на игру")
        await self.vera.sees("Техническая победа")
        await self.photograph("no-show", self.vera, self.organiser)

    async def win_from_the_losers_bracket(self):
        vera = self.vera
        match = await self.match_of("Анна", "Борис")
        racers = await deal(self.wire, self.node, match, self.members.values())
        await next(racer for racer in racers if racer.who["name"] == "Борис").send("resign")
        for stage, rival, what_follows in (
            ("Нижняя сетка, тур 2", "Борис", "Дальше у вас суперфинал"),
            ("Суперфинал", "Анна", "всё решит второй суперфинал"),
            ("Второй суперфинал", "Анна", "Вы выиграли турнир!"),
        ):
            await (await self.vera_meets(stage, rival)).send("resign")
            await vera.sees(what_follows)
            await self.photograph("won", vera)
        await vera.page.get_by_role("link", name="К турниру").click()
        await expect(vera.page.locator(".podium")).to_contain_text("Вера")
        results = (await copied_by(self.organiser, "Copy the results")).splitlines()
        assert results[2:5] == ["🥇 Вера", "🥈 Анна", "🥉 Борис"]
        await self.photograph("podium", vera, self.organiser)

    async def press_again_while_the_next_page_loads(self, name):
        await self.organiser.page.get_by_role("button", name=name).evaluate("""(button) => {
            addEventListener("beforeunload", () => setTimeout(() => button.click()), { once: true });
            button.click();
        }""")

    async def copy_it_for_next_month(self, old_links):
        organiser, vera = self.organiser, self.vera
        await self.press_again_while_the_next_page_loads("Run it again")
        await organiser.sees("Personal links are the same as before")
        await organiser.sees("Nobody has entered yet")
        await organiser.sees("Победителю — торт.")
        await organiser.sees("The best 4 go on to a play-off: double elimination")
        await self.photograph("copy", organiser)
        await organiser.page.get_by_role("link", name="Roster").click()
        links = await self.personal_links()
        assert links["Вера"].split("#")[1] == old_links["Вера"].split("#")[1]
        await vera.page.goto(old_links["Вера"])
        await vera.page.get_by_role("link", name="К следующему турниру").click()
        await vera.press("Участвовать")
        await organiser.sees("1 of 13 have come")
        await vera.page.get_by_role("link", name="Серия и таблица сезона").click()
        rows = vera.page.locator(".sheet tbody tr")
        await expect(rows).to_have_count(12)
        await expect(rows.first).to_contain_text("Вера")
        await expect(vera.page.locator(".races li")).to_have_count(2)
        await self.photograph("season", vera)


@pytest.mark.long
async def test_from_a_pasted_roster_to_next_months_copy(chromium, wire, own_node):
    chromium.excuse("WebSocket|net::ERR_")
    node = own_node().start()
    evening = Evening(wire, node, await chromium.person(node), await chromium.person(node, PHONE, locale="ru-RU"))
    await evening.make_the_event()
    links = await evening.paste_the_roster()
    await evening.let_in_all_but_nina(links)
    await evening.edit_and_announce()
    await evening.race_the_time_trial()
    await evening.lose_a_match_across_a_crash()
    await evening.wait_twice_for_gleb()
    await evening.win_from_the_losers_bracket()
    await evening.copy_it_for_next_month(links)

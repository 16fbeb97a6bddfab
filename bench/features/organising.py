"""Scenarios of running events and entering them."""

from datetime import UTC, datetime, timedelta
from typing import Any, Final

from .filling import VARIANT, account_id
from .racing import play
from .site import Login, Site

_EVENT: Final = "/api/tournaments/{tournament}"
_TERMS: Final = {"name": "Club night", "variant": VARIANT, "countdown_s": 0, "private": True}


class _Event:
    def __init__(self, site: Site, event_id: str, note: str = "") -> None:
        self._site, self.id, self._note = site, event_id, note

    async def ask(self, route: str, body: object = None, who: Login | None = None, **parts: str) -> Any:
        """Takes a method and what follows the event's path. The organiser asks, unless another is named."""
        method, _, rest = route.partition(" ")
        asker = who or self._site.regular
        return await self._site.ask(f"{method} {_EVENT}{rest}", asker, body, self._note, tournament=self.id, **parts)


async def _organise(site: Site, note: str = "", **terms: object) -> _Event:
    return _Event(site, (await site.ask("POST /api/tournaments", site.regular, _TERMS | terms))["id"], note)


async def _fill(site: Site, event: _Event) -> list[str]:
    """Enters a whole field but one, and returns their ids."""
    field = [account_id(number) for number in range(1, site.size.field)]
    await site.database.execute("INSERT INTO entrants SELECT $1, unnest($2::text[])", event.id, field)
    return field


async def keep_a_roster(site: Site) -> None:
    event, member = await _organise(site, format="swiss", spectate="commentated"), await site.guest()
    pasted = {"text": "\n".join(f"Member {number}" for number in range(site.size.field))}
    await event.ask("POST /roster/preview", pasted)
    first, second, *_ = (await event.ask("POST /roster", pasted))["invitations"]
    await event.ask("POST /invitations/{invitation}/renew", invitation=str(second["id"]))
    await event.ask("DELETE /invitations/{invitation}", invitation=str(second["id"]))
    await event.ask("PATCH /roster", {"is_closed": True})
    await event.ask("GET /roster")
    await event.ask("GET /roster/links.csv")
    await site.ask("GET /tournament/{tournament}/roster", site.regular, tournament=event.id)
    await event.ask("POST /code", {"code": first["code"]}, member)
    await _Event(site, event.id, "by a personal code").ask("POST /entrants", {"code": first["code"]}, member)
    key = await event.ask("POST /keys", {})
    await event.ask("GET /keys")
    await event.ask("DELETE /keys/{key}", key=key["id"])
    for each in (_Event(site, (await event.ask("POST /copy", {}))["id"]), event):
        await _Event(site, each.id, "before the start").ask("POST /cancel", {})


async def run_a_swiss(site: Site) -> None:
    event, entrant = await _organise(site, format="swiss", check_in=True, seeding="organiser"), await site.guest()
    field = await _fill(site, event)
    await event.ask("PATCH ", {"description": "Bring a friend."})
    await event.ask("PUT /organisers/{player}", player=field[0])
    await event.ask("DELETE /organisers/{player}", player=field[0])
    await event.ask("POST /entrants", {}, entrant)
    await event.ask("POST /check-in", {}, entrant)
    await event.ask("PUT /seeds", {"players": field[::-1]})
    await event.ask("POST /announcements", {"text": "We start in a minute."})
    await site.database.execute("UPDATE entrants SET checked_in = true WHERE tournament_id = $1", event.id)
    with site.measuring("route", f"POST {_EVENT}/start", "until everyone is called"):
        await event.ask("POST /start", {})
        matches = await _await_calls(site, event)
    await event.ask("PUT /featured", {"match": "0"})
    await event.ask("POST /matches/{match}/award", {"winner": matches[0]["players"][0]}, match="0")
    await event.ask("POST /matches/{match}/replay", {}, match="0")
    await event.ask("DELETE /entrants/{player}", player=field[0])
    await event.ask("POST /withdraw", {}, entrant)
    await event.ask("POST /pause", {"paused": True})
    await _cancel(site, event)


async def _await_calls(site: Site, event: _Event) -> Any:
    await site.until("SELECT count(*) = $2 FROM races WHERE tournament_id = $1", event.id, site.size.field // 2)
    return (await _Event(site, event.id, "one round").ask("GET "))["matches"]


async def _cancel(site: Site, event: _Event) -> None:
    with site.measuring("route", f"POST {_EVENT}/cancel", "until every race is called off"):
        await event.ask("POST /cancel", {})
        await site.until("SELECT count(*) = 0 FROM races WHERE tournament_id = $1 AND ended_at IS NULL", event.id)


async def rest_in_the_arena(site: Site) -> None:
    arena = _Event(site, site.parts["tournament"])
    await arena.ask("POST /sit-out", {"paused": True})
    await arena.ask("POST /sit-out?excerpt", {"paused": False})


async def play_in_a_league(site: Site) -> None:
    event = await _organise(site, "a league", format="swiss", window_s=7 * 86_400)
    await _fill(site, event)
    await event.ask("POST /entrants", {})
    await event.ask("POST /start", {})
    await site.until("SELECT count(*) > 0 FROM tournament_matches WHERE tournament_id = $1", event.id)
    [own] = (await site.ask("GET /api/me/matches", site.regular, note="in a league"))["matches"]
    due_at = datetime.now(UTC) + timedelta(days=8)
    await event.ask("POST /matches/{match}/extend", {"due_at": due_at.isoformat()}, match=own["match"])
    rival = await site.log_in(int(own["rival"]["name"].split()[1]))
    for who in (site.regular, rival):
        run = await event.ask("POST /matches/{match}/play", {}, who, match=own["match"])
        await play(site, run["id"], [who], "a league's run")
    await event.ask("POST /cancel", {})
    await event.ask("GET /replays")

"""Scenarios that change nothing."""

import asyncio
from typing import Final

from impatience_server.web.pages.assets import assets
from impatience_server.web.topics import TOPICS

from .site import Site

_OF_ANYONE: Final = """
/ /healthz /about /tv /replay /play /play/{variant} /retry/{variant} /offline.json /players /rules /rules/{variant}
/manifest.webmanifest /icons/{size}.png /worker.js /static/{version}/{path} /tournaments/new /api/time /api/notice
/api/openapi.json /api/push /api/lobby /api/seeks /api/tv /api/races /api/players?name=player+12
/api/leaderboards/{variant} /api/daily/{variant}?day={day}
"""
_OF_THE_REGULAR: Final = """
/ /account /duels /tournaments /player/{player} /leaderboard/{variant} /daily/{variant}?day={day}
/race/{race} /watch/{race} /overlay/{race} /replay/{race} /challenge/{race}
/api/me /api/me/preferences /api/me/races /api/me/follows /api/me/matches /api/me/solo /api/challenges /api/duels
/api/tournaments /api/players/{player} /api/players/{player}/statistics /api/players/{player}/podiums
/api/players/{player}/races /api/players/{player}/races?before=1000
/api/players/{player}/games /api/players/{player}/games?order=fastest
/api/leaderboards/{variant} /api/leaderboards/{variant}?following=true
/api/daily/{variant}?day={day} /api/daily/{variant}?following=true&day={day}
/api/races/{race} /api/races/{race}/replay /api/races/{race}/clock /api/races/{race}/analysis
/moderation /api/moderation /api/moderation/activity /api/moderation/log /api/moderation/bans
/api/moderation/players/{player}
"""
_OF_EVENTS: Final = """
/series/{series} /api/series/{series} /api/series/{series}/calendar.ics
/tournament/{tournament} /tournament/{tournament}/edit /tournament/{tournament}/overlay
/tournament/{tournament}/projector /api/tournaments/{tournament} /api/tournaments/{tournament}/screen
/api/tournaments/{tournament}/calendar.ics /api/tournaments/{tournament}/webhook
"""


async def idle(site: Site) -> None:
    with site.measuring("node", "a second with nothing to do"):
        await asyncio.sleep(1)


async def visit(site: Site) -> None:
    for path in _OF_ANYONE.split():
        await site.ask(f"GET {path}", None, note="a visitor", size="512", version=assets().version, path="all.css")


async def browse(site: Site) -> None:
    for path in _OF_THE_REGULAR.split():
        await site.ask(f"GET {path}", site.regular)


async def read_events(site: Site) -> None:
    for path in _OF_EVENTS.split():
        await site.ask(f"GET {path}", site.regular)
    for table, kind in (("standings", "csv"), ("matches", "csv"), ("matches", "json")):
        route = "GET /api/tournaments/{tournament}/{table}.{kind}"
        await site.ask(route, site.regular, note=f"{table}.{kind}", table=table, kind=kind)
    with site.measuring("page", "GET /tournament/{tournament}", "with all that its socket sends an entrant"):
        await site.ask("GET /tournament/{tournament}", site.regular)
        lobby = await site.socket("/ws/lobby", site.regular)
        for label in (f"{topic}:{site.parts['tournament']}" for topic in ("excerpt", "my_rows")):
            await lobby.send("follow", topic=label)
            await lobby.until("update", topic=label)
    with site.measuring("socket", "/ws/tournament/{tournament}/updates", "opening"):
        await (await site.socket("/ws/tournament/{tournament}/updates", None)).until("update")
    with site.measuring("socket", "/ws/tournament/{tournament}/leaders", "opening"):
        await (await site.socket("/ws/tournament/{tournament}/leaders", None)).until("leaders")


async def export(site: Site) -> None:
    await site.ask("GET /api/me/export", site.regular)
    await site.ask("GET /api/players/{player}/replays", site.regular)


async def follow_topics(site: Site) -> None:
    with site.measuring("socket", "/ws/topics", "opening"):
        await site.socket("/ws/topics", None)
    with site.measuring("socket", "/ws/lobby", "opening, with the inbox"):
        lobby = await site.socket("/ws/lobby", site.regular)
        await lobby.until("memo")
    position = {"variant": site.parts["variant"], "seed": "1", "moves": ["draw"]}
    outlook = await site.ask("POST /api/solo/outlook", site.regular, position)
    keys = site.parts | {"position": outlook["id"], "variant:day": "{variant}:{day}".format(**site.parts)}
    for name, declared in TOPICS.items():
        label = f"{name}:{keys[declared.key]}" if declared.key in keys else name
        with site.measuring("socket", f"topic {name}"):
            await lobby.send("follow", topic=label)
            await lobby.until("update", topic=label)
        await lobby.send("unfollow", topic=label)

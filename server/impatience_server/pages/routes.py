from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS

from ..accounts.own_data import describe_me
from ..api import node_of, path_id, reader
from ..deals.routes import daily_asked_for
from ..ids import no_such
from ..moderation.routes import require_moderator
from ..races.ghosts import recorded_seat
from ..races.listings import races_under_way
from ..races.public import describe
from ..races.rooms import read_variant
from ..races.rows import read_race
from ..ratings.boards import leaderboard, statistics_of
from ..ratings.routes import profile_asked_for
from ..tournaments.public import list_tournaments
from .assets import static_file
from .rendering import page


async def home(request: Request) -> Response:
    me = await reader(request)
    return page(request, "home", me, under_way=await races_under_way(node_of(request).pool, me.id) if me else [])


async def race_page(request: Request) -> Response:
    race = await read_race(node_of(request).pool, path_id(request, "race"))
    return page(request, "race", await reader(request), {"race": describe(race)}, rules=VARIANTS[race.variant])


async def watch_page(request: Request) -> Response:
    """Live while the race runs, and its replay afterwards."""
    race = await read_race(node_of(request).pool, path_id(request, "race"))
    is_overlay = request.scope["path"].startswith("/overlay/")
    return page(request, "watch", await reader(request), {"race": describe(race), "overlay": is_overlay})


async def replay_file_page(request: Request) -> Response:
    return page(request, "watch", await reader(request), {"race": None, "overlay": False})


async def challenge_page(request: Request) -> Response:
    race = await read_race(node_of(request).pool, path_id(request, "race"))
    number = race.seats.index(recorded_seat(race, None))
    return page(request, "challenge", await reader(request), {"race": describe(race), "seat": number})


async def player_page(request: Request) -> Response:
    pool, me, profile = node_of(request).pool, await reader(request), await profile_asked_for(request)
    statistics = await statistics_of(pool, profile.id, me.id if me else None)
    is_blocked = me is not None and profile.id in [player.id for player in (await describe_me(pool, me)).blocked]
    return page(request, "player", me, {"player": profile, "statistics": statistics, "is_blocked": is_blocked})


async def account_page(request: Request) -> Response:
    me = await reader(request)
    return page(request, "account", me, {"own": await describe_me(node_of(request).pool, me) if me else None})


async def leaderboard_page(request: Request) -> Response:
    board = await leaderboard(node_of(request).pool, read_variant(request.path_params["variant"]).name)
    return page(request, "leaderboard", await reader(request), {"board": board})


async def moderation_page(request: Request) -> Response:
    if (me := await reader(request)) is None:
        return RedirectResponse("/account", 303)
    await require_moderator(request, me)
    return page(request, "moderation", me)


async def tournaments_page(request: Request) -> Response:
    me = await reader(request)
    lists = await list_tournaments(node_of(request).pool, me.id if me else None)
    return page(request, "tournaments", me, {"lists": lists})


async def organise_page(request: Request) -> Response:
    return page(request, "organise", await reader(request))


async def tournament_page(request: Request) -> Response:
    tournament = await node_of(request).tournaments.read(path_id(request, "tournament"))
    return page(request, "tournament", await reader(request), {"tournament": tournament})


async def daily_page(request: Request) -> Response:
    me = await reader(request)
    daily = await daily_asked_for(request, me)
    return page(request, "daily", me, {"daily": daily, "is_today": node_of(request).clock.now() < daily.ends_at})


async def guide(request: Request) -> Response:
    name = request.path_params["variant"].lower()
    if name not in VARIANTS:
        raise no_such("variant", name)
    return page(request, "guide", await reader(request), {"variant": name}, variant=VARIANTS[name])


ROUTES = [
    Route("/", home),
    Route("/race/{race}", race_page),
    Route("/watch/{race}", watch_page),
    Route("/overlay/{race}", watch_page),
    Route("/replay/{race}", watch_page),
    Route("/replay", replay_file_page),
    Route("/challenge/{race}", challenge_page),
    Route("/player/{player}", player_page),
    Route("/tournaments", tournaments_page),
    Route("/tournaments/new", organise_page),
    Route("/tournament/{tournament}", tournament_page),
    Route("/daily/{variant}", daily_page),
    Route("/account", account_page),
    Route("/leaderboard/{variant}", leaderboard_page),
    Route("/moderation", moderation_page),
    Route("/rules", RedirectResponse("/rules/klondike-1"), methods=["GET"]),
    Route("/rules/{variant}", guide),
    Route("/static/{version}/{path:path}", static_file),
]

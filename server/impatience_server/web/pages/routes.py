"""The pages that a browser can open."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS

from ...base.ids import no_such
from ...duels.listings import duels_of
from ...players.names import shown_name
from ...players.own_data import describe_me
from ...players.standing import is_moderator, read_standing
from ...players.store import read_players
from ...races.ghosts import recorded_seat, whole_game_of
from ...races.listings import races_under_way
from ...races.public import describe
from ...races.race import RaceRecord
from ...races.rows import read_race
from ...ratings.boards import statistics_of
from ...spectating.keys import key_makers, scope_of
from ...tournaments.documents.excerpts import excerpt_of
from ...tournaments.documents.public import at_first_sight, list_tournaments
from ..api import node_of, path_id, recognise_reader
from ..language import language_of
from ..routes.clubs import list_podiums
from ..routes.daily import show_daily
from ..routes.moderation import require_moderator
from ..routes.profiles import is_narrowed, show_leaderboard, show_profile
from ..sections import redirect_to
from . import accounts, clubs, installing, screens, solo
from .assets import static_file
from .people import people_page, welcome_back
from .previews import Preview, challenge_preview, event_preview, player_preview, race_preview
from .rendering import page


async def home(request: Request) -> Response:
    me = await recognise_reader(request)
    under_way = await races_under_way(node_of(request).pool, me.id) if me else None
    return page(request, "home", me, {"under_way": under_way}, welcome=await welcome_back(node_of(request), me))


async def race_page(request: Request) -> Response:
    race, me = await read_race(node_of(request).pool, path_id(request, "race")), await recognise_reader(request)
    if race.is_held_from(me.id if me else None):
        return RedirectResponse(f"/watch/{race.id}", 303)
    boot: dict[str, object] = {"race": describe(race, me.id if me else None)}
    if race.room.invitations:
        boot["invited"] = await read_players(node_of(request).pool, list(race.room.invitations))
    if race.spectate == "commentated":
        pool = node_of(request).pool
        boot["key_makers"] = (await key_makers(pool, await scope_of(pool, "race", race.id))).players
    return page(request, "race", me, boot, _preview(request, race), rules=VARIANTS[race.variant])


async def watch_page(request: Request) -> Response:
    """Shows the race live until its spectators have seen the end, and its replay afterwards."""
    race, me = await read_race(node_of(request).pool, path_id(request, "race")), await recognise_reader(request)
    path = request.scope["path"]
    is_held = race.is_held_from(me.id if me and path.startswith("/replay/") else None)
    boot = {"race": describe(race, me.id if me else None), "overlay": path.startswith("/overlay/"), "is_held": is_held}
    boot["is_held_for_key"] = race.is_end_unseen
    return page(request, "watch", me, boot, _preview(request, race))


def _preview(request: Request, race: RaceRecord) -> Preview:
    return race_preview(language_of(request), describe(race), race.is_held_from(None))


async def tv_page(request: Request) -> Response:
    t = language_of(request).translate
    return page(request, "tv", await recognise_reader(request), preview=Preview(t("tv.title"), t("preview.tv")))


async def replay_file_page(request: Request) -> Response:
    return page(request, "watch", await recognise_reader(request), {"race": None, "overlay": False})


async def challenge_page(request: Request) -> Response:
    race, me = await read_race(node_of(request).pool, path_id(request, "race")), await recognise_reader(request)
    if race.is_held_from(me.id if me else None):
        return RedirectResponse(f"/watch/{race.id}", 303)
    numbers = {str(number): number for number in range(len(race.seats))}
    if (asked := request.query_params.get("seat")) is not None and asked not in numbers:
        raise no_such("seat", asked)
    number = race.seats.index(recorded_seat(race, numbers[asked] if asked else None))
    race.seats[number] = await whole_game_of(node_of(request).pool, race.seats[number])
    preview = challenge_preview(language_of(request), describe(race), number)
    return page(request, "challenge", me, {"race": describe(race), "seat": number}, preview)


async def player_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    profile = await show_profile(node, path_id(request, "player"))
    statistics = await statistics_of(node.pool, profile.id, me.id if me else None)
    podiums = (await list_podiums(node, me, profile.id)).podiums
    is_blocked = me is not None and profile.id in [player.id for player in (await describe_me(node.pool, me)).blocked]
    standing = await read_standing(node.pool, profile.id)
    can_moderate = bool(me and me.id != profile.id and not profile.level and await is_moderator(node.pool, me.id))
    return page(
        request,
        "player",
        me,
        {
            "player": profile,
            "statistics": statistics,
            "is_blocked": is_blocked,
            "is_gone": standing.is_banned or standing.is_erased,
            "podiums": podiums,
            "can_moderate": can_moderate,
        },
        player_preview(language_of(request), shown_name(language_of(request), profile.name, profile.level)),
    )


async def duels_page(request: Request) -> Response:
    me = await recognise_reader(request)
    return page(request, "duels", me, {"duels": await duels_of(node_of(request).pool, me.id) if me else []})


async def leaderboard_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    if me is None and "following" in request.query_params:
        return RedirectResponse(_for_everyone(request), 303)
    board = await show_leaderboard(node, request, me, request.path_params["variant"])
    statistics = await statistics_of(node.pool, me.id, me.id) if me else None
    boot: dict[str, object] = {"board": board, "statistics": statistics, "is_narrowed": is_narrowed(request, me)}
    return page(request, "leaderboard", me, boot)


async def moderation_page(request: Request) -> Response:
    if (me := await recognise_reader(request)) is None:
        return RedirectResponse("/account", 303)
    await require_moderator(node_of(request), me)
    return page(request, "moderation", me)


async def tournaments_page(request: Request) -> Response:
    me = await recognise_reader(request)
    lists = await list_tournaments(node_of(request).pool, me.id if me else None)
    return page(request, "tournaments", me, {"lists": lists})


async def tournament_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    tournament = await node.tournaments.read(path_id(request, "tournament"))
    tournament = at_first_sight(excerpt_of(tournament, me.id if me else None))
    moderates = me is not None and me.account and await is_moderator(node.pool, me.id)
    preview = event_preview(language_of(request), tournament)
    return page(request, "tournament", me, {"tournament": tournament, "is_moderator": moderates}, preview)


async def daily_page(request: Request) -> Response:
    me = await recognise_reader(request)
    if me is None and "following" in request.query_params:
        return RedirectResponse(_for_everyone(request), 303)
    daily = await show_daily(node_of(request), request, me, request.path_params["variant"])
    is_today = node_of(request).clock.now() < daily.ends_at
    return page(request, "daily", me, {"daily": daily, "is_today": is_today, "is_narrowed": is_narrowed(request, me)})


def _for_everyone(request: Request) -> str:
    """Where a link to a narrowed board leads someone who has no login."""
    return str(request.url.remove_query_params("following").replace(scheme="", netloc=""))


async def guide(request: Request) -> Response:
    name = request.path_params["variant"].lower()
    if name not in VARIANTS:
        raise no_such("variant", name)
    return page(request, "guide", await recognise_reader(request), {"variant": name}, variant=VARIANTS[name])


ROUTES = [
    Route("/", home),
    Route("/race/{race}", race_page),
    Route("/watch/{race}", watch_page),
    Route("/overlay/{race}", watch_page),
    Route("/replay/{race}", watch_page),
    Route("/tv", tv_page),
    Route("/replay", replay_file_page),
    *solo.ROUTES,
    Route("/challenge/{race}", challenge_page),
    Route("/players", people_page),
    Route("/player/{player}", player_page),
    Route("/duels", duels_page),
    Route("/tournaments", tournaments_page),
    *clubs.ROUTES,
    *screens.ROUTES,
    *installing.ROUTES,
    Route("/tournament/{tournament}", tournament_page),
    Route("/daily/{variant}", daily_page),
    *accounts.ROUTES,
    Route("/leaderboard/{variant}", leaderboard_page),
    Route("/moderation", moderation_page),
    Route("/rules", redirect_to("/rules/klondike-1")),
    Route("/rules/{variant}", guide),
    Route("/static/{version}/{path:path}", static_file),
]

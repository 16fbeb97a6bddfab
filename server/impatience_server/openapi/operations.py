"""What each route takes and gives. A test fails for a route that is missing here."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Final

from msgspec import Struct

from impatience_engine.replay import Replay
from impatience_protocol.documents import (
    Credentials,
    Daily,
    History,
    NewBot,
    NewGhostRace,
    NewGuest,
    NewName,
    Player,
    Race,
    Showcase,
)
from impatience_protocol.ladder import (
    Docket,
    Farewell,
    Leaderboard,
    Login,
    Me,
    NewPassword,
    Profile,
    Report,
    Ruling,
    Statistics,
)
from impatience_protocol.tournaments import Award, Pause, Seeds, Terms, Tournament, Tournaments

from ..tournaments.exports import Row
from .shapes import Done, Health, NewRace, RaceAnalysis


class Token(Enum):
    UNUSED = auto()
    OPTIONAL = auto()
    NEEDED = auto()


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    answer: Any
    body: type[Struct] | None = None
    token: Token = Token.NEEDED
    statuses: tuple[int, ...] = (200,)
    refusals: tuple[int, ...] = ()
    """Besides those that follow from having a body, a parameter or a token."""
    query: tuple[str, ...] = ()
    has_csv: bool = False


def _read(name: str, summary: str, answer: Any, token: Token = Token.UNUSED, **rest: Any) -> Operation:
    return Operation(name, summary, answer, token=token, **rest)


def _act(name: str, summary: str, answer: Any, body: type[Struct] | None = None, **rest: Any) -> Operation:
    """One that the state of things can rule out."""
    return Operation(name, summary, answer, body, **{"refusals": (409,), **rest})


_NEW: Final = (201,)
_RACE: Final = "/api/races/{race}"
_EVENT: Final = "/api/tournaments/{tournament}"

OPERATIONS: Final[dict[str, dict[str, Operation]]] = {
    "server": {
        "GET /healthz": _read("checkHealth", "Whether this node can reach Postgres", Health),
        "GET /api/openapi.json": _read("describeApi", "This description", dict[str, Any]),
    },
    "players": {
        "POST /api/guests": _act(
            "addGuest", "Become a guest", Credentials, NewGuest, token=Token.UNUSED, statuses=_NEW
        ),
        "POST /api/me": Operation(
            "beSomeone",
            "The caller, or a new guest whose token is only in the cookie",
            Player,
            token=Token.OPTIONAL,
            statuses=(200, 201),
            refusals=(403,),
        ),
        "PUT /api/me/name": _act("rename", "Change a guest's name", Player, NewName),
        "GET /api/players/{player}": _read("showProfile", "A player and their ratings", Profile),
        "GET /api/players/{player}/statistics": _read(
            "showStatistics", "A player's record", Statistics, Token.OPTIONAL
        ),
        "GET /api/players/{player}/races": _read(
            "listHistory", "A player's finished races, newest first", History, Token.OPTIONAL, query=("limit", "before")
        ),
        "GET /api/leaderboards/{variant}": _read("showLeaderboard", "The best by rating and by time", Leaderboard),
    },
    "accounts": {
        "POST /api/accounts": Operation(
            "signUp",
            "Make an account, from the calling guest if there is one",
            Credentials,
            Login,
            Token.OPTIONAL,
            statuses=_NEW,
            refusals=(401, 403, 409),
        ),
        "POST /api/login": Operation("logIn", "Get a token", Credentials, Login, Token.UNUSED, refusals=(401, 403)),
        "POST /api/logout": Operation("logOut", "Revoke the caller's token", Done),
        "GET /api/me": Operation("showMe", "The caller, with their bots and blocks", Me),
        "GET /api/me/export": Operation("exportMe", "Everything that is held about the caller", dict[str, Any]),
        "PUT /api/me/password": Operation("changePassword", "Change it, and end other logins", Done, NewPassword),
        "POST /api/me/delete": _act("deleteMe", "Erase the caller", Done, Farewell),
        "POST /api/me/bots": _act("addOwnBot", "Make a bot's account", Credentials, NewName, statuses=_NEW),
        "POST /api/me/bots/{player}/tokens": Operation("addBotToken", "Give a bot a token", Credentials, statuses=_NEW),
        "DELETE /api/me/bots/{player}/tokens/{token}": Operation("revokeBotToken", "Revoke a bot's token", Done),
        "PUT /api/me/blocks/{player}": Operation("block", "Block a player", Done),
        "DELETE /api/me/blocks/{player}": Operation("unblock", "Unblock a player", Done),
    },
    "races": {
        "GET /api/races": _read("listRaces", "The newest listed races", Showcase),
        "POST /api/races": _act("openRoom", "Open a room", Race, NewRace, statuses=_NEW),
        f"GET {_RACE}": _read("showRace", "A race", Race),
        f"GET {_RACE}/replay": _read("downloadReplay", "A finished race's replay", Replay, refusals=(409,)),
        f"POST {_RACE}/start": _act("startEarly", "Host: drop the empty seats", Race),
        f"POST {_RACE}/bots": _act("seatBot", "Host: seat one of the house's bots", Race, NewBot),
        f"POST {_RACE}/abort": _act("abortRace", "Host: call the race off", Race),
        f"DELETE {_RACE}/seats/{{player}}": _act("removePlayer", "Host: remove a player", Race),
        f"POST {_RACE}/rematch": _act("rematch", "A room with the same settings and a new deal", Race),
        f"POST {_RACE}/ghost": _act("raceGhost", "Race a seat's ghost", Race, NewGhostRace, statuses=_NEW),
        f"GET {_RACE}/analysis": _read("showAnalysis", "The coach's answer", RaceAnalysis, refusals=(409,)),
        f"POST {_RACE}/analysis": _act("askForAnalysis", "Ask the coach", RaceAnalysis),
        "GET /api/daily/{variant}": _read(
            "showDaily", "A day's deal and its board", Daily, Token.OPTIONAL, query=("day",)
        ),
        "POST /api/daily/{variant}": _act("attemptDaily", "Your race on today's deal", Race, statuses=(200, 201)),
    },
    "tournaments": {
        "GET /api/tournaments": _read("listTournaments", "Yours, and the listed ones", Tournaments, Token.OPTIONAL),
        "POST /api/tournaments": Operation("organise", "Organise a tournament", Tournament, Terms, statuses=_NEW),
        f"GET {_EVENT}": _read("showTournament", "A tournament", Tournament),
        f"GET {_EVENT}/{{table}}.{{kind}}": _read(
            "exportTournament", "Standings or matches as rows", list[Row], query=("separator",), has_csv=True
        ),
        f"POST {_EVENT}/entrants": _act("enter", "Enter", Tournament),
        f"POST {_EVENT}/withdraw": _act("withdraw", "Withdraw", Tournament),
        f"POST {_EVENT}/check-in": _act("checkIn", "Check in", Tournament),
        f"POST {_EVENT}/sit-out": _act("sitOut", "Sit out of an arena, or come back", Tournament, Pause),
        f"POST {_EVENT}/start": _act("startTournament", "Organiser: start", Tournament),
        f"POST {_EVENT}/cancel": _act("cancelTournament", "Organiser: cancel", Tournament),
        f"POST {_EVENT}/pause": _act("pauseTournament", "Organiser: pause, or go on", Tournament, Pause),
        f"PUT {_EVENT}/seeds": _act("seedEntrants", "Organiser: set the seeding", Tournament, Seeds),
        f"DELETE {_EVENT}/entrants/{{player}}": _act("removeEntrant", "Organiser: remove an entrant", Tournament),
        f"POST {_EVENT}/matches/{{match}}/award": _act("awardMatch", "Organiser: award a match", Tournament, Award),
        f"POST {_EVENT}/matches/{{match}}/replay": _act("replayMatch", "Organiser: have it played again", Tournament),
    },
    "moderation": {
        "POST /api/reports": Operation(
            "report", "Report a name, or play in a race", Done, Report, statuses=_NEW, refusals=(404,)
        ),
        "GET /api/moderation": Operation("showDocket", "Moderator: open cases and the latest acts", Docket),
        "POST /api/moderation/cases/{case}": _act("rule", "Moderator: dismiss, rename or ban", Docket, Ruling),
        "DELETE /api/moderation/bans/{player}": Operation("unban", "Moderator: lift a ban", Docket),
    },
}
"""By tag, then by method and path."""

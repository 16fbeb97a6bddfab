"""The description names every route, and a real node keeps to it."""

import asyncio
from datetime import UTC, datetime, timedelta

import hypothesis
import pytest
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from impatience_engine.variants import VARIANTS
from impatience_server.web.app import ROUTES
from impatience_server.web.openapi.document import describe_api
from tests.engine.tables import winning_game
from tests.rig.wire import PASSWORD

SEED, _ = winning_game("backbone")
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
DESCRIBED = {
    (method.upper(), path): operation["operationId"]
    for path, methods in describe_api()["paths"].items()
    for method, operation in methods.items()
}


def test_every_route_is_described_under_a_name_of_its_own():
    routes = [route for route in ROUTES if route.path.startswith(("/api/", "/healthz"))]
    assert {(method, route.path) for route in routes for method in route.methods - {"HEAD"}} == DESCRIBED.keys()
    assert len(set(DESCRIBED.values())) == len(DESCRIBED)


class Tour:
    """Makes requests that must succeed, and remembers them as the ground for generated ones."""

    def __init__(self, node, description):
        self._url = node.url
        config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
        self._schema = schemathesis.openapi.from_dict(description, config=config)
        self._schema.validate()
        self.made = {}

    def __call__(self, name, who=None, body=None, **ids):
        operation = self._schema.find_operation_by_id(name)
        content = {} if body is None else {"body": body, "media_type": "application/json"}
        response = self._send(operation.Case(path_parameters=ids, **content), who)
        assert response.status_code in (200, 201), (name, response.text)
        self.made[name] = (who, body, ids)
        return response.json() if "application/json" in response.headers["content-type"][0] else response.text

    def _send(self, case, who):
        headers = {"Authorization": f"Bearer {who['token']}"} if who else {}
        return case.call_and_validate(base_url=self._url, headers=headers, checks=CHECKS)

    def fuzz(self, name):
        """Each case goes as generated, and again with real ids and a sound body beneath it, to get further in."""
        operation, (who, body, ids) = self._schema.find_operation_by_id(name), self.made[name]
        is_rich = body is not None or len(operation.query) > 0
        if not (is_rich or ids):
            return
        for mode in GenerationMode if is_rich else [GenerationMode.POSITIVE]:

            @hypothesis.seed(1)
            @hypothesis.settings(max_examples=4 if is_rich else 2, phases=[hypothesis.Phase.generate])
            @hypothesis.given(operation.as_strategy(generation_mode=mode))
            def check(case):
                self._send(case, who)
                case.path_parameters = ids
                if body and isinstance(case.body, dict):
                    case.body = body | case.body if case.body.keys() <= body.keys() else case.body | body
                self._send(case, who)

            check()


async def tour_accounts(call, node):
    guest, leaver = call("addGuest", body={}), call("addGuest", body={"bot": True})
    call("identifyVisitor")
    call("identifyVisitor", guest)
    call("rename", guest, {"name": "Аня"})
    login = {"name": "Owner", "password": PASSWORD}
    owner = call("signUp", body=login)
    call("logOut", call("logIn", body=login))
    call("changePassword", owner, {"old_password": PASSWORD, "new_password": PASSWORD + "!"})
    forgetful = call("signUp", body=login | {"name": "Forgetful"})
    code = call("renewRecoveryCode", forgetful, {"password": PASSWORD})
    call("revokeAllBotTokens", call("recover", body={"name": "Forgetful", "password": PASSWORD} | code))
    call("dismissMemo", guest, memo="1")
    call("showNotice")
    call("deleteMe", leaver, {})
    call("changePreferences", owner, {"chosen": {"theme": "dark"}})
    call("showPreferences", owner)
    figures = dict.fromkeys(("time_ms", "moves", "score", "hints", "undos"), 1)
    call("addSoloResults", owner, {"games": [{"id": "a", "variant": "vegas", "won": True} | figures]})
    call("showSoloStatistics", owner)
    for name in ("giveSoloHint", "askForOutlook"):
        call(name, owner, {"variant": "vegas", "seed": "x", "moves": ["draw"]})
    bot = call("addOwnBot", owner, {"name": "Robot"})
    call("addBotToken", owner, player=bot["id"])
    call("block", owner, player=guest["id"])
    call("revokeBotToken", owner, player=bot["id"], token=call("showMe", owner)["bots"][0]["tokens"][0]["id"])
    call("unblock", owner, player=guest["id"])

    await node.sql("UPDATE players SET moderator = true WHERE id = $1", owner["id"])
    call("report", owner, {"player": guest["id"]})
    call("rule", owner, {"act": "dismiss"}, case=call("showDocket", owner)["cases"][0]["id"])
    call("unban", owner, player=guest["id"])
    call("moderate", owner, {"act": "ban"}, player=bot["id"])
    assert call("showDossier", owner, player=bot["id"])["is_banned"]
    assert call("listBans", owner)["bans"]
    assert call("listActs", owner)["log"]
    assert call("showActivity", owner)["days"]
    return owner, guest


async def tour_races(call, wire, node, host, guest):
    await node.sql("UPDATE nodes SET has_worker = true")
    # No worker really runs, so a request for a day that has no deal would wait in vain.
    others = [name for name in VARIANTS if name != "backbone"]
    await node.sql("INSERT INTO dailies SELECT (now() AT TIME ZONE 'UTC')::date, unnest($1::text[]), 'x'", others)
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('backbone', 'fair', $1)", SEED)
    race = call("attemptDaily", host, variant="backbone")["id"]
    racer = await wire.seat(node, race, host)
    await racer.send("ready")
    await racer.until("state", lambda state: state["race"]["status"] == "countdown")
    await node.pass_time(race, 3)
    await racer.until("start")
    await racer.send("stop")
    await racer.until("end")
    call("showDelayedClock", race=race)
    call("showProgramme")
    assert call("showDaily", host, variant="backbone")["board"]

    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('backbone', 'fair', $1)", SEED + "2")
    race, winner, loser = await wire.match(node, [host, await wire.account(node)], "backbone", rated=True)
    await winner.send("move", n=1, m="draw")
    await loser.send("resign")
    await winner.until("end")
    for name in ("showRace", "downloadReplay", "askForAnalysis", "showAnalysis", "rematch"):
        call(name, host, race=race)
    call("raceGhost", host, {}, race=race)
    assert call("listRaces")["recent"]
    assert call("listHistory", host, player=host["id"])["races"]
    assert call("showProfile", player=host["id"])["ratings"]
    assert call("streamPlayerReplays", host, player=host["id"])
    assert call("listGames", host, player=host["id"])["games"]
    call("showStatistics", guest, player=host["id"])
    call("showLeaderboard", variant="backbone")
    call("seeDuel", host, race=call("askDuel", host, {"variant": "vegas"})["id"])
    assert call("listDuels", host)["duels"]
    call("exportMe", host)

    started, aborted, waiting = (call("openRoom", host, {"variant": "vegas", "seats": 8})["id"] for _ in range(3))
    call("seatBot", host, {}, race=waiting)
    await wire.seat(node, waiting, guest)
    call("removePlayer", host, race=waiting, player=guest["id"])
    assert call("listRacesUnderWay", host)["races"]
    call("translateName", guest, {"language": "ru"})
    call("leaveRace", host, race=call("openRoom", host, {"variant": "vegas"})["id"])
    call("abortRace", host, race=aborted)
    racer = await wire.seat(node, started, guest)
    await racer.send("ready")
    await racer.next()
    call("startEarly", host, race=started)


async def tour_rivals(call, wire, node):
    ann, ben, cy, dee = [await wire.guest(node) for _ in range(4)]
    call("follow", ann, player=ben["id"])
    assert call("listFollows", ann)["follows"]
    call("unfollow", ann, player=ben["id"])
    for name, who in (("declineChallenge", ben), ("withdrawChallenge", ann), ("acceptChallenge", ben)):
        call(name, who, challenge=call("challenge", ann, {"player": ben["id"], "variant": "vegas"})["id"])
    assert call("listChallenges", ann)["challenges"]
    lobby = await wire.socket(node, "/ws/lobby", cy)
    await lobby.send("seek", variant="vegas")
    await lobby.until("seeking")
    assert call("showLobby")["waiting"]["vegas"]
    call("acceptSeek", dee, {}, seek=call("listSeeks", dee)["seeks"][0]["id"])


def tour_tournaments(call, organiser, guest):
    terms = {"name": "Cup", "format": "arena", "variant": "vegas", "seeding": "organiser"}
    running, waiting, cancelled = (call("organise", organiser, terms)["id"] for _ in range(3))
    for tournament in (running, cancelled, waiting):
        for who in (organiser, guest):
            call("enter", who, {}, tournament=tournament)
    call("checkIn", guest, tournament=waiting)
    call("seedEntrants", organiser, {"players": [guest["id"]]}, tournament=waiting)
    call("withdraw", organiser, tournament=cancelled)
    call("removeEntrant", organiser, tournament=cancelled, player=guest["id"])
    call("cancelTournament", organiser, tournament=cancelled)

    copy = call("copyTournament", organiser, tournament=waiting)
    call("showSeries", series=copy["series"])
    call("editTournament", organiser, {"description": "Tea"}, tournament=copy["id"])
    call("announce", organiser, {"text": "Tea"}, tournament=copy["id"])
    call("findPlayers")
    call("listPodiums", player=guest["id"])
    for name in ("addCoOrganiser", "removeCoOrganiser"):
        call(name, organiser, tournament=copy["id"], player=guest["id"])
    call("previewRoster", organiser, {"text": "Anna"}, tournament=copy["id"])
    [invitation] = call("extendRoster", organiser, {"text": "Anna"}, tournament=copy["id"])["invitations"]
    call("closeRoster", organiser, {"is_closed": True}, tournament=copy["id"])
    call("checkCode", guest, {"code": invitation["code"]}, tournament=copy["id"])
    for name in ("showRoster", "exportRoster"):
        assert call(name, organiser, tournament=copy["id"])
    call("renewInvitation", organiser, tournament=copy["id"], invitation=invitation["id"])
    call("removeInvitation", organiser, tournament=copy["id"], invitation=invitation["id"])

    match = call("startTournament", organiser, tournament=running)["matches"][0]["id"]
    call("featureMatch", organiser, {"match": match}, tournament=running)
    assert call("showScreen", tournament=running)["live"]
    call("replayMatch", organiser, tournament=running, match=match)
    call("awardMatch", organiser, {"winner": guest["id"]}, tournament=running, match=match)
    call("sitOut", guest, {}, tournament=running)
    call("pauseTournament", organiser, {}, tournament=running)
    call("showTournament", tournament=running)
    call("streamTournamentReplays", tournament=running)
    call("listTournaments", organiser)
    for table in ("standings", "matches"):
        for kind in ("csv", "json"):
            assert call("exportTournament", tournament=running, table=table, kind=kind)


def tour_leagues(call, organiser, guest):
    league = call("organise", organiser, {"name": "League", "format": "single", "variant": "vegas", "window_s": 600})[
        "id"
    ]
    for who in (organiser, guest):
        call("enter", who, {}, tournament=league)
    match = call("startTournament", organiser, tournament=league)["matches"][0]["id"]
    due_at = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    call("extendMatch", organiser, {"due_at": due_at}, tournament=league, match=match)
    call("playMatch", guest, tournament=league, match=match)
    assert call("listOwnMatches", guest)["matches"]


def tour_outlets(call, organiser, listener):
    call("showPushKey")
    call("turnPushOn", organiser, listener.subscription())
    call("turnPushOff", organiser)
    terms = {"name": "Cup", "format": "single", "variant": "vegas", "webhook_url": listener.url}
    tournament = call("organise", organiser, terms)["id"]
    for name in ("sendTrialLine", "showWebhook"):
        assert call(name, organiser, tournament=tournament)["tried_at"]
    call("editTournament", organiser, {"webhook_url": None}, tournament=tournament)
    call("showEventCalendar", tournament=tournament)
    call("showSeriesCalendar", series=call("copyTournament", organiser, tournament=tournament)["series"])


def tour_keys(call, maker):
    terms = {"variant": "vegas", "spectate": "commentated"}
    race = call("openRoom", maker, terms)["id"]
    tournament = call("organise", maker, terms | {"name": "Cup", "format": "single"})["id"]
    call("listRaceKeyMakers", race=race)
    for kind, subject in (("Race", {"race": race}), ("Tournament", {"tournament": tournament})):
        key = call(f"make{kind}Key", maker, **subject)["id"]
        assert call(f"list{kind}Keys", maker, **subject)["keys"]
        call(f"revoke{kind}Key", maker, **subject, key=key)


@pytest.mark.long
async def test_a_node_keeps_to_its_description(push, own_node, wire, not_near_midnight, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    node = own_node(IMPATIENCE_OUTBOUND_HOSTS=push.host).start()
    call = Tour(node, await wire.get(node, "/api/openapi.json"))
    call("checkHealth")
    call("describeApi")
    call("tellTime")
    owner, guest = await tour_accounts(call, node)
    await tour_races(call, wire, node, owner, guest)
    await tour_rivals(call, wire, node)
    await asyncio.to_thread(tour_outlets, call, owner, push)
    tour_tournaments(call, owner, guest)
    tour_leagues(call, owner, guest)
    tour_keys(call, owner)
    assert call.made.keys() == set(DESCRIBED.values())
    for name in call.made:
        call.fuzz(name)

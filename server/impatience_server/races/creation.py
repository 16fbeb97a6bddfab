"""Making new races: rooms, rematches, queued matches and the races of tournaments."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Final

import msgspec

from impatience_engine import BadSeed, UnknownVariant
from impatience_engine.games.variant import Variant
from impatience_engine.seeds import clean_seed
from impatience_engine.variants import find_variant
from impatience_protocol.documents import DEFAULT_DEAL, NewRace, Player
from impatience_protocol.tournaments import Terms

from ..base.choices import read_choice
from ..base.errors import Code, Refusal
from ..base.ids import new_id
from ..deals.pool import DEAL_KINDS, secret_seed
from .hosting import seat_a_bot
from .kinds import KINDS, Origin
from .race import RaceRecord
from .room import Invitation, Room

SPECTATING: Final = ("sealed", "open", "commentated")


def read_variant(typed: str) -> Variant:
    try:
        return find_variant(typed)
    except UnknownVariant as error:
        raise Refusal(Code.UNKNOWN_VARIANT, str(error)) from None


def read_level(typed: str) -> str:
    return read_choice("level", typed, ("easy", "medium", "hard"))


def new_race(
    origin: Origin, variant: Variant, now: datetime, players: Sequence[Player] = (), **terms: Any
) -> RaceRecord:
    """A race with seats for these players. `terms` are fields of `RaceRecord`. With no seed, it gets a secret one."""
    usual: dict[str, Any] = {
        "seed": secret_seed(),
        "wants_deal": "seed" not in terms and terms.get("deal", "any") != "any",
        "time_limit_s": variant.default_time_limit_s,
        "capacity": len(players),
        "waits_until": now + KINDS[origin].ready_within,
    }
    race = RaceRecord(now=now, id=new_id(), origin=origin, variant=variant.name, **usual | terms)
    for player in players:
        race.add_seat(player)
    race.advance()
    return race


def new_room(wanted: NewRace, host: Player, now: datetime, house: list[Player]) -> RaceRecord:
    variant, seed = read_variant(wanted.variant), _chosen_seed(bytes(wanted.seed))
    room = new_race(
        Origin.ROOM,
        variant,
        now,
        host_id=host.id,
        deal=read_choice("deal", wanted.deal, DEAL_KINDS),
        time_limit_s=wanted.time_limit_s or variant.default_time_limit_s,
        countdown_s=wanted.countdown_s,
        spectate=read_choice("spectate", wanted.spectate, SPECTATING),
        delay_s=wanted.delay_s,
        capacity=wanted.seats,
    )
    if seed is not None:
        room.seed, room.custom_seed, room.wants_deal = seed, True, False
    for level in wanted.bots:
        seat_a_bot(room, read_level(level), house)
    return room


def new_rematch(race: RaceRecord, host: Player) -> RaceRecord:
    """A room like the one that was raced in, with a new deal. To its maker, a block looks like any other refusal."""
    bots = [seat.player for seat in race.seats if seat.player.level]
    wanted = NewRace(
        race.variant,
        len(race.seats),
        race.time_limit_s,
        race.countdown_s,
        spectate=race.spectate,
        delay_s=race.delay_s,
        deal=race.deal if race.kind.has_own_deal else DEFAULT_DEAL,
        bots=[bot.level for bot in bots if bot.level],
    )
    rematch = new_room(wanted, host, race.now, bots)
    invitations = {seat.player.id: Invitation(is_declined=seat.is_shut_out) for seat in race.people}
    rematch.room = Room(is_maker_gone=True, invitations=invitations)
    return rematch


def new_match(variant: Variant, players: list[Player], now: datetime, is_rated: bool) -> RaceRecord:
    return new_race(Origin.QUEUE, variant, now, players, rated=is_rated, listed=True, deal=DEFAULT_DEAL)


def new_tournament_race(tournament_id: str, terms: Terms, players: list[Player], now: datetime) -> RaceRecord:
    return new_race(
        Origin.TOURNAMENT,
        find_variant(terms.variant),
        now,
        players,
        tournament_id=tournament_id,
        listed=not terms.private,
        countdown_s=terms.countdown_s or 0,
        waits_until=now + timedelta(seconds=terms.no_show_s),
        **{name: getattr(terms, name) for name in ("rated", "deal", "time_limit_s", "spectate", "delay_s")},
    )


def _chosen_seed(json: bytes) -> str | None:
    if json == b"null":
        return None
    try:
        is_number = json.lstrip(b"-")[:1].isdigit()
        return clean_seed(json.decode() if is_number else msgspec.json.decode(json, type=str))
    except BadSeed as error:
        raise Refusal(Code.BAD_SEED, str(error)) from None
    except (msgspec.DecodeError, UnicodeError):
        raise Refusal(Code.BAD_SEED, "expected the seed to be text or a number") from None

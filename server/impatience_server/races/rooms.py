"""Making new races: rooms, rematches, queued matches and the races of tournaments."""

from datetime import datetime, timedelta
from typing import Final

import msgspec

from impatience_engine import BadSeed, UnknownVariant
from impatience_engine.seeds import clean_seed
from impatience_engine.variants import Variant, find_variant
from impatience_protocol.documents import NewRace, Player
from impatience_protocol.tournaments import Terms

from ..base.choices import read_choice
from ..base.errors import Code, Refusal
from ..base.ids import new_id
from ..base.limits import EMPTY_ROOM_LIFE, MATCH_READY_WITHIN
from ..deals.pool import DEAL_KINDS, secret_seed
from .hosting import seat_a_bot
from .invitations import Invitation
from .race import Origin, RaceRecord

SPECTATING: Final = ("sealed", "open", "commentated")


def read_variant(typed: str) -> Variant:
    try:
        return find_variant(typed)
    except UnknownVariant as error:
        raise Refusal(Code.UNKNOWN_VARIANT, str(error)) from None


def read_level(typed: str) -> str:
    return read_choice("level", typed, ("easy", "medium", "hard"))


def new_room(wanted: NewRace, host: Player, now: datetime, house: list[Player]) -> RaceRecord:
    variant, seed = read_variant(wanted.variant), _chosen_seed(bytes(wanted.seed))
    deal = read_choice("deal", wanted.deal, DEAL_KINDS)
    room = RaceRecord(
        now=now,
        id=new_id(),
        origin=Origin.ROOM,
        host_id=host.id,
        variant=variant.name,
        seed=seed or secret_seed(),
        custom_seed=seed is not None,
        deal=deal,
        wants_deal=seed is None and deal != "any",
        time_limit_s=wanted.time_limit_s or variant.default_time_limit_s,
        countdown_s=wanted.countdown_s,
        spectate=read_choice("spectate", wanted.spectate, SPECTATING),
        delay_s=wanted.delay_s,
        capacity=wanted.seats,
        waits_until=now + EMPTY_ROOM_LIFE,
    )
    for level in wanted.bots:
        seat_a_bot(room, read_level(level), house)
    return room


def new_rematch(race: RaceRecord, host: Player) -> RaceRecord:
    """A room like the one that was raced in, with a new deal."""
    bots = [seat.player for seat in race.seats if seat.player.level]
    wanted = NewRace(
        race.variant,
        len(race.seats),
        race.time_limit_s,
        race.countdown_s,
        spectate=race.spectate,
        delay_s=race.delay_s,
        deal="winnable" if race.origin in (Origin.DAILY, Origin.GHOST, Origin.DUEL) else race.deal,
        bots=[bot.level for bot in bots if bot.level],
    )
    room = new_room(wanted, host, race.now, bots)
    room.is_maker_gone, room.invitations = True, {seat.player.id: Invitation() for seat in race.people}
    return room


def new_match(variant: Variant, players: list[Player], now: datetime, is_rated: bool) -> RaceRecord:
    race = RaceRecord(
        now=now,
        rated=is_rated,
        id=new_id(),
        origin=Origin.QUEUE,
        listed=True,
        deal="winnable",
        wants_deal=True,
        variant=variant.name,
        seed=secret_seed(),
        time_limit_s=variant.default_time_limit_s,
        capacity=len(players),
        waits_until=now + MATCH_READY_WITHIN,
    )
    return reserved_for(race, players)


def new_tournament_race(tournament_id: str, terms: Terms, players: list[Player], now: datetime) -> RaceRecord:
    assert terms.time_limit_s
    race = RaceRecord(
        now=now,
        id=new_id(),
        origin=Origin.TOURNAMENT,
        tournament_id=tournament_id,
        listed=not terms.private,
        rated=terms.rated,
        deal=terms.deal,
        wants_deal=terms.deal != "any",
        variant=terms.variant,
        seed=secret_seed(),
        time_limit_s=terms.time_limit_s,
        countdown_s=terms.countdown_s or 0,
        spectate=terms.spectate,
        delay_s=terms.delay_s,
        capacity=len(players),
        waits_until=now + timedelta(seconds=terms.no_show_s),
    )
    return reserved_for(race, players)


def reserved_for(race: RaceRecord, players: list[Player]) -> RaceRecord:
    for player in players:
        race.add_seat(player)
    race.advance()
    return race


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

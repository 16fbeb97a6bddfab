"""What a chat shows for a link. Each is made from a public document, and has no seed, code or held result."""

from typing import NamedTuple

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Race, RaceStatus, Seat
from impatience_protocol.tournaments import Tournament

from ...base.languages import Language
from ...players.names import shown_name
from ...races.kinds import KINDS, Origin


class Preview(NamedTuple):
    title: str
    description: str


def _game_text(language: Language, race: Race) -> str:
    """The variant's name, and the deal's number once that is public."""
    name, number = language.translate(f"variant.{race.variant}"), VARIANTS[race.variant].deal_number(race.seed or "")
    return f"{name} · {language.translate('deal.numbered', number=number)}" if number else name


def _name_of(language: Language, seat: Seat) -> str:
    return shown_name(language, seat.player.name, seat.player.level)


def race_preview(language: Language, race: Race, is_result_held: bool) -> Preview:
    t = language.translate
    if KINDS[Origin(race.origin)].is_played_apart and race.seed is None:
        return Preview(
            f"{race.tournament_name or t('duel.title')} · {t(f'variant.{race.variant}')}", t(f"preview.{race.origin}")
        )
    names = [
        t("preview.ghost", name=_name_of(language, seat)) if seat.ghost else _name_of(language, seat)
        for seat in race.seats
    ]
    game = _game_text(language, race)
    who = t("preview.versus", one=names[0], other=names[1]) if len(names) == 2 else ", ".join(names)
    winners = [name for name, seat in zip(names, race.seats, strict=True) if seat.place == 1]
    if race.status.is_before_start:
        about = t("preview.room", taken=len(names), all=race.capacity)
    elif race.status is RaceStatus.RUNNING or is_result_held:
        about = t("preview.live")
    elif race.status is RaceStatus.ABORTED:
        about = t("preview.aborted")
    elif race.seed is None:
        about = t("preview.sealed")
    elif len(names) == 1:
        about = t("preview.solo")
    else:
        about = t("preview.won", name=winners[0]) if len(winners) == 1 else t("preview.tied")
    return Preview(f"{who} · {game}" if who else game, about)


def challenge_preview(language: Language, race: Race, number: int) -> Preview:
    t = language.translate
    title = t("watch.challenged", name=_name_of(language, race.seats[number]))
    return Preview(title, f"{t(f'variant.{race.variant}')}. {t('watch.challenge_explained')}")


def event_preview(language: Language, event: Tournament) -> Preview:
    """It names no champion, since a stream may be behind, and leaves out the description, which may quote a code."""
    t = language.translate
    about = t(
        "preview.event",
        format=t(f"event.format_{event.format}"),
        game=t(f"variant.{event.variant}"),
        n=event.entrant_count,
        status=t("preview.event_cancelled" if event.cancelled else f"preview.event_{event.status}"),
    )
    return Preview(event.name, about)


def player_preview(language: Language, name: str) -> Preview:
    return Preview(name, language.translate("preview.player", name=name))

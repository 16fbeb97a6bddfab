"""Cutting a large tournament down to what its page shows at first. The page asks for the rest when it is wanted."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Final

from msgspec.structs import asdict, replace

from impatience_engine.tournaments import MatchStatus
from impatience_protocol.excerpts import Excerpt, OwnRows
from impatience_protocol.tournaments import Match, Tournament

from ...base.slices import paced
from ...messaging.topics import Views

_STANDINGS: Final = 50
_MATCHES: Final = 60
_MOST_ROWS_WHOLE: Final = 500
"""Matches and entrants, which take about 250 and 350 bytes each."""


def excerpt_of(tournament: Tournament, reader_id: str | None = None) -> Excerpt:
    """With a reader, it has their own rows too."""
    if not _is_cut_down(tournament):
        return Excerpt(**asdict(tournament), is_partial=False)
    own = _latest_own([match for match in tournament.matches if reader_id in match.players]) if reader_id else []
    matches = _in_order([*_present_matches(tournament), *own])
    standings = [row for index, row in enumerate(tournament.standings) if index < _STANDINGS or row.player == reader_id]
    named = {*tournament.organisers, tournament.head_organiser, *(row.player for row in standings), *_racers(matches)}
    named.update(player for entry in tournament.log for player in (entry.player, *(entry.players or ())) if player)
    kept: dict[str, Any] = {
        "standings": standings,
        "matches": matches,
        "entrants": [entrant for entrant in tournament.entrants if entrant.player in named],
        "players": {player_id: player for player_id, player in tournament.players.items() if player_id in named},
    }
    return Excerpt(**asdict(tournament) | kept, is_partial=True)


def as_followed(excerpt: Excerpt) -> Excerpt:
    """Who is in a partial event's rows changes all the time."""
    return replace(excerpt, players={}, racers=list(excerpt.players.values())) if excerpt.is_partial else excerpt


async def own_rows_of(tournament: Tournament) -> Views:
    """For each entrant, what the excerpt that everyone shares may lack."""
    matches: defaultdict[str | None, list[Match]] = defaultdict(list)
    async for match in paced(tournament.matches):
        for player_id in match.players:
            matches[player_id].append(match)
    standings, by_player = {row.player: row for row in tournament.standings}, {}
    async for entrant in paced(tournament.entrants):
        own = _latest_own(matches[entrant.player])
        players = {player_id: tournament.players[player_id] for player_id in (entrant.player, *_racers(own))}
        by_player[entrant.player] = OwnRows([entrant], [standings[entrant.player]], own, players)
    return Views(OwnRows([], [], [], {}), by_player)


def _is_cut_down(tournament: Tournament) -> bool:
    """A bracket, a heat's results and a league's list of who has yet to play are each drawn from all the matches."""
    needs_all = tournament.traits.is_bracket or tournament.traits.has_heats or tournament.window_s
    is_large = len(tournament.matches) + len(tournament.entrants) > _MOST_ROWS_WHOLE
    return is_large and tournament.started_at is not None and not needs_all


def _present_matches(tournament: Tournament) -> list[Match]:
    """The latest, or with rounds the first of the present one. Then a few that wait for a player's other race."""
    unfinished = [match for match in tournament.matches if match.status is not MatchStatus.OVER]
    booked = set(tournament.booked)
    waiting = [match for match in unfinished if booked and booked.issuperset(match.players)][:_MATCHES]
    if not (tournament.traits.has_rounds and tournament.matches):
        return tournament.matches[-_MATCHES:] + waiting
    present = (unfinished[0] if unfinished else tournament.matches[-1]).round
    # The first unfinished match tells a page which round is being played.
    return [match for match in tournament.matches if match.round == present][:_MATCHES] + unfinished[:1] + waiting


def _latest_own(matches: list[Match]) -> list[Match]:
    """A player's last few matches, and any earlier one that is unfinished."""
    return [match for match in matches[:-_MATCHES] if match.status is not MatchStatus.OVER] + matches[-_MATCHES:]


def _racers(matches: list[Match]) -> Iterable[str]:
    return (player_id for match in matches for player_id in match.players if player_id)


def _in_order(matches: list[Match]) -> list[Match]:
    return sorted({match.id: match for match in matches}.values(), key=lambda match: int(match.id))

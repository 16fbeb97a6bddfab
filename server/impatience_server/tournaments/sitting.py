"""One transaction on a locked tournament."""

import random
from datetime import datetime

import msgspec

from impatience_engine import tournaments as formats
from impatience_engine.tournaments import Event, Format, Rules
from impatience_protocol.documents import RaceStatus
from impatience_protocol.tournaments import LogEntry, TournamentStatus

from ..database import Connection
from ..errors import Code, Refusal
from ..races.race import RaceRecord
from ..ratings.boards import mean_ratings
from .record import TournamentRecord


class Sitting:
    def __init__(self, connection: Connection, tournament: TournamentRecord, now: datetime) -> None:
        self.connection = connection
        self.tournament = tournament
        self.now = now
        self.live_at_first = self.live_races()

    @property
    def event(self) -> Event:
        if self.tournament.event is None or self.tournament.cancelled:
            cause = "was cancelled" if self.tournament.cancelled else "hasn't started"
            raise Refusal(Code.NOT_RUNNING, f"this tournament {cause}")
        return self.tournament.event

    def live_races(self) -> dict[str, int]:
        """The races whose results are awaited, with their matches."""
        matches = self.tournament.event.matches if self.tournament.event else []
        return {match.live_race: match.id for match in matches if match.live_race}

    def require_open(self) -> None:
        if self.tournament.status is not TournamentStatus.OPEN:
            raise Refusal(Code.ENTRIES_CLOSED, f"this tournament is {self.tournament.status}, and no longer open")

    def require_unfinished(self) -> None:
        if self.tournament.status is TournamentStatus.OVER:
            raise Refusal(Code.NOT_RUNNING, "this tournament is over")

    def take_result(self, race: RaceRecord) -> None:
        """Does nothing for a race that a correction has set aside."""
        if (match_id := self.live_at_first.pop(race.id, None)) is None:
            return
        winners = [seat.player.id for seat in race.seats if seat.place == 1]
        if race.status is RaceStatus.OVER:
            formats.race_ended(self.event, match_id, winners[0] if len(winners) == 1 else None)
        elif race.absent:
            formats.no_show(self.event, match_id, race.absent)
        else:
            formats.race_void(self.event, match_id)

    async def do_what_time_decides(self) -> None:
        tournament = self.tournament
        if tournament.status is TournamentStatus.OVER:
            return
        if self.now >= tournament.expires_at:
            await self.cancel("expired")
        elif tournament.status is TournamentStatus.OPEN and self.now >= (tournament.starts_at or tournament.expires_at):
            try:
                await self.start()
            except Refusal:
                await self.cancel("too_few")

    async def start(self) -> None:
        self.require_open()
        tournament, terms = self.tournament, self.tournament.terms
        rows = await self.connection.fetch(
            "SELECT player_id, checked_in FROM entrants WHERE tournament_id = $1 AND NOT removed ORDER BY position",
            tournament.id,
        )
        field = [player_id for player_id, checked_in in rows if checked_in or not terms.check_in]
        if len(field) < 2 and not tournament.is_arena:
            who = "who have checked in" if terms.check_in else "entrants"
            raise Refusal(Code.TOO_FEW_ENTRANTS, f"a tournament needs two {who}, but this one has {len(field)}")
        if terms.seeding != "organiser":
            random.SystemRandom().shuffle(field)
        if terms.seeding == "rating":
            field.sort(key=(await mean_ratings(self.connection, field, terms.variant)).__getitem__, reverse=True)
        rules = Rules(
            format=Format(terms.format), best_of=terms.best_of, third_place=terms.third_place, rounds=terms.rounds
        )
        tournament.event = formats.start(rules, field)
        tournament.status, tournament.started_at = TournamentStatus.RUNNING, self.now
        await self.log("started")
        if len(field) < len(rows):
            await self.connection.execute(
                "DELETE FROM entrants WHERE tournament_id = $1 AND NOT checked_in AND NOT removed", tournament.id
            )
            await self.log("not_checked_in", count=len(rows) - len(field))

    async def cancel(self, act: str) -> None:
        self.require_unfinished()
        tournament = self.tournament
        tournament.status, tournament.cancelled, tournament.ended_at = TournamentStatus.OVER, True, self.now
        for match in tournament.event.matches if tournament.event else ():
            match.live_race = None
        await self.log(act)

    async def log(
        self, act: str, player: str | None = None, match: int | None = None, count: int | None = None
    ) -> None:
        entry = LogEntry(self.now, act, player, None if match is None else str(match), count)
        await self.connection.execute(
            "INSERT INTO tournament_log (tournament_id, entry) VALUES ($1, $2)",
            *(self.tournament.id, msgspec.json.encode(entry).decode()),
        )

"""One transaction on a stage, which holds the lock of its event and its series."""

import random
from datetime import datetime

import msgspec

from impatience_engine import SeatStatus
from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Event, Match, MatchStatus, Rules
from impatience_protocol.documents import RaceStatus
from impatience_protocol.tournaments import LogEntry, TournamentStatus

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..races.race import RaceRecord
from ..ratings.boards import mean_ratings
from .record import TournamentRecord


class TournamentChange:
    def __init__(self, connection: Connection, tournament: TournamentRecord, now: datetime) -> None:
        self.connection = connection
        self.tournament = tournament
        self.now = now
        self.awaited_races = self.live_races()
        """The races that were live when the transaction began, less those whose results it has taken."""
        self.sealed_runs = self.runs_in_open_matches()
        """As they were when the transaction began."""
        self.results_of_runs: dict[str, str] = {}
        self.has_touched_runs = False
        self.has_other_news = False
        """Whether a deadline was due that no race had left, such as a ban's."""
        self.awaits_busy_players = False
        self.changed_races: list[str] = []
        """Those that were changed all at once, and must be announced after the commit."""
        self.changed_stages = {tournament.id}
        """Those whose followers must be told after the commit."""
        self.published: set[str] = set()
        """The commitments of the seeds that this change makes public."""
        self.was_over = tournament.status is TournamentStatus.OVER
        self.was_paused = tournament.paused
        self.is_corrected = False
        self.were_unfinished = (
            [(each, each.live_race) for each in tournament.event.unfinished()] if tournament.event else []
        )
        """The matches that were unfinished when the transaction began, with their live races."""
        self.reasons: dict[str, tuple[str, Match | None]] = {}
        """By player, what was done to them that the outcome of their match doesn't explain, and in which match."""
        if tournament.event and tournament.started_at:
            tournament.event.clock_s = (now - tournament.started_at).total_seconds()

    @property
    def event(self) -> Event:
        if self.tournament.event is None or self.tournament.cancelled:
            cause = "was cancelled" if self.tournament.cancelled else "hasn't started"
            raise Refusal(Code.NOT_RUNNING, f"this tournament {cause}")
        return self.tournament.event

    def live_races(self) -> dict[str, int]:
        """The races whose results are awaited, with their matches."""
        matches = self.tournament.event.unfinished() if self.tournament.event else []
        return {race: match.id for match in matches for race in (match.live_race, *match.runs_under_way) if race}

    def runs_in_open_matches(self) -> dict[str, Match]:
        """A league's runs whose deals are yet to be decided, with their matches."""
        matches = self.tournament.event.unfinished() if self.tournament.event else []
        return {run: match for match in matches for leg in match.legs for run in leg.runs if run}

    def overridden_races(self) -> list[str]:
        """The races whose results were awaited until this change, such as those of a corrected match."""
        return sorted(self.awaited_races.keys() - self.live_races().keys())

    def require_open(self) -> None:
        if self.tournament.status is not TournamentStatus.OPEN:
            raise Refusal(Code.ENTRIES_CLOSED, f"this tournament is {self.tournament.status}, and no longer open")

    def require_unfinished(self) -> None:
        if self.tournament.status is TournamentStatus.OVER:
            raise Refusal(Code.NOT_RUNNING, "this tournament is over")

    def take_result(self, race: RaceRecord) -> None:
        """Count an ended race in its match, unless a correction has set the race aside."""
        self._note_who_came(race)
        if (match_id := self.awaited_races.pop(race.id, None)) is None:
            return
        winners = [seat.player.id for seat in race.seats if seat.place == 1]
        if race.status is RaceStatus.OVER:
            best_peak = max(seat.peak for seat in race.seats)
            engine.race_ended(self.event, match_id, winners[0] if len(winners) == 1 else None, best_peak)
            # Neither player need have been there to see it.
            for seat in race.seats if race.kind.is_played_apart else ():
                reason = "tied" if len(winners) > 1 else "won" if seat.place == 1 else "lost"
                self.reasons[seat.player.id] = (reason, self.event.matches[match_id])
        elif race.absent:
            if race.started_at:
                engine.race_dealt(self.event, match_id)
            engine.no_show(self.event, match_id, race.absent)
        else:
            engine.race_void(self.event, match_id)
            self.explain("spoiled" if race.kind.is_played_apart else "void", self.event.matches[match_id])

    def explain(self, reason: str, match: Match) -> None:
        self.reasons |= dict.fromkeys(filter(None, match.players), (reason, match))

    def take_set_aside(self, race: RaceRecord) -> None:
        """Note what is still true of a race that this change has overridden."""
        self._note_who_came(race)
        event, match_id = self.tournament.event, self.awaited_races[race.id]
        if event and race.started_at and event.matches[match_id].outcome:
            engine.race_dealt(event, match_id)

    def _note_who_came(self, race: RaceRecord) -> None:
        if self.tournament.event:
            came = {seat.player.id for seat in race.seats if seat.status is not SeatStatus.WAITING}
            # A bracket that was seeded again still hears of its earlier calls, whose players may be gone.
            engine.turned_up(self.tournament.event, came.difference(race.absent) & self.tournament.event.tallies.keys())

    async def note_deals(self, race_ids: list[str]) -> list[int]:
        """Tell the event which of these live races have been dealt, and return the matches of the others.

        Those can't be dealt until this change ends.
        """
        rows = await self.connection.fetch(
            "SELECT id FROM races WHERE id = ANY($1) AND started_at IS NULL ORDER BY id FOR NO KEY UPDATE", race_ids
        )
        live = self.live_races()
        for race_id in set(race_ids) - {race_id for (race_id,) in rows}:
            engine.race_dealt(self.event, live[race_id])
        return [live[race_id] for (race_id,) in rows]

    async def start_or_expire_if_due(self) -> None:
        tournament = self.tournament
        if tournament.status is TournamentStatus.OVER:
            return
        if self.now >= tournament.expires_at:
            if tournament.event and engine.is_played_out(tournament.event):
                tournament.paused = False
            else:
                await self.cancel("expired")
        elif tournament.status is TournamentStatus.OPEN and self.now >= (tournament.starts_at or tournament.expires_at):
            try:
                await self.start()
            except Refusal:
                await self.cancel("too_few")

    async def start(self) -> None:
        self.require_open()
        tournament, terms = self.tournament, self.tournament.terms
        if tournament.previous_id and terms.starts_at is None:
            raise Refusal(Code.NOT_RUNNING, "this bracket waits for the results of the event that seeds it")
        rows = await self.connection.fetch(
            "SELECT player_id, checked_in FROM entrants WHERE tournament_id = $1 AND NOT removed ORDER BY position",
            tournament.id,
        )
        field = [player_id for player_id, checked_in in rows if checked_in or not terms.check_in]
        if len(field) < tournament.format.traits.min_entrants:
            who = "who have checked in" if terms.check_in else "entrants"
            fewest = tournament.format.traits.min_entrants
            needed = "two" if fewest == 2 else fewest
            raise Refusal(
                Code.TOO_FEW_ENTRANTS, f"a tournament needs {needed} {who}, but this one has {len(field)}", limit=fewest
            )
        if terms.seeding != "organiser":
            random.SystemRandom().shuffle(field)
        if terms.seeding == "rating":
            field.sort(key=(await mean_ratings(self.connection, field, terms.variant)).__getitem__, reverse=True)
        rules = Rules(format=terms.format, best_of=terms.best_of, third_place=terms.third_place, rounds=terms.rounds)
        rules.time_limit_ms = (terms.time_limit_s or 0) * 1000
        tournament.event = engine.start(rules, field)
        tournament.status, tournament.started_at = TournamentStatus.RUNNING, self.now
        await self.log("started")
        if len(field) < len(rows):
            await self.connection.execute(
                "DELETE FROM entrants WHERE tournament_id = $1 AND NOT checked_in AND NOT removed", tournament.id
            )
            self.reasons |= dict.fromkeys({row["player_id"] for row in rows} - set(field), ("not_checked_in", None))
            await self.log("not_checked_in", count=len(rows) - len(field))

    async def cancel(self, act: str) -> None:
        self.require_unfinished()
        tournament = self.tournament
        tournament.status, tournament.cancelled, tournament.ended_at = TournamentStatus.OVER, True, self.now
        for match in tournament.event.unfinished() if tournament.event else ():
            if match.status is MatchStatus.RUNNING:
                match.status, match.live_race, match.window = MatchStatus.PENDING, None, None
        await self.log(act)

    async def touch_event(self) -> None:
        """Something that the event's stages share has changed."""
        await self.touch_stages("event_id = $1", self.tournament.first_stage_id)

    async def touch_stages(self, condition: str, value: object) -> None:
        """Give a new version to the other rows of `stages` that meet the condition. Their places stay as they are."""
        rows = await self.connection.fetch(
            f"""UPDATE tournaments SET version = version + 1, placed_version = placed_version + 1
                WHERE id IN (SELECT id FROM stages WHERE {condition}) AND id <> $2 RETURNING id""",
            value,
            self.tournament.id,
        )
        self.changed_stages.update(stage_id for (stage_id,) in rows)

    async def log(
        self, act: str, player: str | None = None, match: int | None = None, count: int | None = None
    ) -> None:
        entry = LogEntry(self.now, act, player, count=count)
        if match is not None:
            entry = msgspec.structs.replace(entry, match=str(match), players=self.event.matches[match].players)
        await self.connection.execute(
            "INSERT INTO tournament_log (tournament_id, entry) VALUES ($1, $2)",
            self.tournament.id,
            msgspec.json.encode(entry).decode(),
        )

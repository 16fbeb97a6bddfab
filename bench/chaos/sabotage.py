"""Promises broken on purpose, by triggers in the run's own database, to show that the checks can fail."""

from enum import StrEnum
from typing import Final

from impatience_server.base.database import Connection


class Sabotage(StrEnum):
    LOSE_MOVES = "lose-moves"
    SHIFT_TIMES = "shift-times"
    WRONG_SCORES = "wrong-scores"
    END_TWICE = "end-twice"
    KEEP_JOURNAL = "keep-journal"
    SKEW_RATINGS = "skew-ratings"
    WRONG_WINNERS = "wrong-winners"
    ABORT_RACES = "abort-races"


_AT_THE_FOLD: Final = "BEFORE UPDATE OF moves ON seats FOR EACH ROW WHEN (length(NEW.moves) > 3 AND NEW.id % 3 = {})"

# When each fires, and what it does. A stored move is three bytes: its code, and then its time.
_TRIGGERS: Final = {
    Sabotage.LOSE_MOVES: (_AT_THE_FOLD.format(0), "NEW.moves = substr(NEW.moves, 1, length(NEW.moves) - 3)"),
    Sabotage.SHIFT_TIMES: (_AT_THE_FOLD.format(1), "NEW.moves = set_byte(NEW.moves, 2, get_byte(NEW.moves, 2) # 1)"),
    Sabotage.WRONG_SCORES: (_AT_THE_FOLD.format(2), "NEW.score = NEW.score + 5"),
    Sabotage.END_TWICE: (
        "AFTER UPDATE ON races FOR EACH ROW WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL)",
        "UPDATE races SET ended_at = ended_at + interval '1 ms' WHERE id = NEW.id",
    ),
    Sabotage.KEEP_JOURNAL: (
        "AFTER DELETE ON earlier_moves FOR EACH ROW WHEN (OLD.seat_id % 3 = 0)",
        "INSERT INTO earlier_moves VALUES (OLD.seat_id, OLD.n, OLD.moves)",
    ),
    Sabotage.WRONG_WINNERS: (
        "BEFORE UPDATE ON seats FOR EACH ROW WHEN (OLD.place IS NULL AND NEW.place < 3 AND NEW.n > 60)",
        "NEW.place = 3 - NEW.place",
    ),
    # No fault can leave a resignation in doubt. A table counts only the aborts that were committed.
    Sabotage.ABORT_RACES: (
        "BEFORE UPDATE ON races FOR EACH ROW WHEN (OLD.ended_at IS NULL AND NEW.status = 'over' AND NEW.capacity = 2)",
        "IF EXISTS (SELECT FROM seats WHERE race_id = NEW.id AND status = 'resigned')"
        " AND (SELECT count(*) FROM sabotage.aborts) < 2"
        " THEN INSERT INTO sabotage.aborts VALUES (NEW.id); NEW.status = 'aborted'; END IF",
    ),
    Sabotage.SKEW_RATINGS: ("BEFORE UPDATE OF mu ON ratings FOR EACH ROW", "NEW.mu = NEW.mu + 0.001"),
}


async def plant(database: Connection, sabotages: list[Sabotage]) -> None:
    await database.execute("CREATE SCHEMA sabotage; CREATE TABLE sabotage.aborts (race_id text)")
    for sabotage in set(sabotages):
        when, act = _TRIGGERS[sabotage]
        await database.execute(
            f"CREATE FUNCTION sabotage.{sabotage.name}() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN {act}; RETURN NEW; END $$;"
            f"CREATE TRIGGER {sabotage.name} {when} EXECUTE FUNCTION sabotage.{sabotage.name}()"
        )


async def clear_away(database: Connection) -> None:
    """Before the checks, or a rebuild of the ratings would be skewed too."""
    await database.execute("DROP SCHEMA sabotage CASCADE")

"""A player of one table."""

from ..cards import UNKNOWN
from ..moves import AUTO, DRAW, STOCK, Move
from ..table import Table
from .backbone import BackboneSteps
from .chance import Chance
from .klondike import KlondikeSteps
from .levels import SKILLS, Level
from .pace import pause_beats
from .search import Plan, best_plan


class Bot:
    """Plays from a table whose unseen cards are `UNKNOWN`, from any position. It never undoes or restarts."""

    def __init__(self, level: Level, chance: Chance) -> None:
        self._skill = SKILLS[level]
        self._chance = chance
        self._planned: dict[Table, Move] = {}
        self._unseen_at_last_pause: int | None = None

    def choose(self, table: Table) -> Move | None:
        """The next move, or None if it is stuck or the table is cleared."""
        if table.can_auto:
            return AUTO
        if table not in self._planned:
            self._planned = _by_position(table, self._next_moves(table))
        return self._planned.pop(table, None)

    def pause_s(self, table: Table, move: Move) -> float:
        """How long a person of this level might take before making this move on this table."""
        unseen = sum(pile.count(UNKNOWN) for pile in table.piles)
        after_new_card, self._unseen_at_last_pause = unseen != self._unseen_at_last_pause, unseen
        return self._skill.beat_s * pause_beats(move, after_new_card, self._chance)

    def _next_moves(self, table: Table) -> tuple[Move, ...]:
        variant, skill = table.variant, self._skill
        has_new_cards = UNKNOWN in table.piles[STOCK]
        if has_new_cards and ((skill.scouts and variant.cards_a_draw > 1) or self._chance() < skill.oversight):
            return (DRAW,)
        plan = self._search(table)
        # Klondike's plans include the draws to every known card, and Backbone's include none.
        can_wait = has_new_cards if variant.moves_runs else table.can_draw
        if can_wait and (plan is None or plan.worth <= 0):
            return (DRAW,)
        return plan.moves if plan else ()

    def _search(self, table: Table) -> Plan | None:
        if table.variant.moves_runs:
            klondike = KlondikeSteps(table)
            return best_plan(klondike.start, klondike, self._skill, self._chance)
        backbone = BackboneSteps(table)
        return best_plan(backbone.start, backbone, self._skill, self._chance)


def _by_position(table: Table, moves: tuple[Move, ...]) -> dict[Table, Move]:
    """The move for each position on the way. One that comes twice keeps its later move, which skips the detour."""
    planned = {}
    for move in moves:
        planned[table] = move
        table = table.play(move)[0]
    return planned

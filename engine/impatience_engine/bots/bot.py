"""A player of one table."""

from itertools import pairwise

from ..cards import UNKNOWN
from ..games.notation import AUTO, DRAW, STOCK, Move
from ..hints import hint
from ..table import Table
from .chance import Chance
from .levels import SKILLS, Level
from .lookahead import Lookahead
from .pace import look_at_deal_s, pause_beats, planning_beats
from .search import best_plan


class Bot:
    """Plays from a table whose unseen cards are `UNKNOWN`, from any position. It never undoes or restarts."""

    def __init__(self, level: Level, chance: Chance) -> None:
        self._skill = SKILLS[level]
        self._chance = chance
        self._planned: dict[Table, Move] = {}
        self._unseen_at_last_pause: int | None = None
        self._lookahead = Lookahead(self._skill, chance)
        self._has_new_plan = False

    def choose(self, table: Table) -> Move | None:
        """The next move, or None if it is stuck or the table is cleared."""
        move = AUTO if table.can_auto else self._planned.pop(table, None)
        self._has_new_plan = move is None
        if move is None:
            self._planned = _by_position(table, self._next_moves(table))
            return self._planned.pop(table, None)
        return move

    def pause_s(self, table: Table, move: Move) -> float:
        """How long a person of this level might take before making this move on this table."""
        unseen = sum(pile.count(UNKNOWN) for pile in table.piles)
        after_new_card, self._unseen_at_last_pause = unseen != self._unseen_at_last_pause, unseen
        if table.variant.is_open and after_new_card:
            return look_at_deal_s(self._chance)
        if table.variant.is_open and self._has_new_plan:
            return self._skill.beat_s * planning_beats(1 + len(self._planned), self._chance)
        return self._skill.beat_s * pause_beats(move, after_new_card, self._chance)

    def _next_moves(self, table: Table) -> tuple[Move, ...]:
        variant, skill = table.variant, self._skill
        if variant.is_open and not variant.why_unsolvable:
            return self._lookahead.next_moves(variant.puzzle(table))
        has_new_cards = UNKNOWN in table.piles[STOCK]
        if has_new_cards and ((skill.scouts and variant.cards_a_draw > 1) or self._chance() < skill.oversight):
            return (DRAW,)
        if skill.is_expert and (moves := variant.expert_moves(table)):
            return tuple(moves)
        strategy = variant.strategy(table)
        if strategy is None:
            return (move,) if (move := hint(table)) else ()
        plan = best_plan(strategy, skill, self._chance)
        if strategy.can_draw_instead and (plan is None or plan.worth <= 0):
            return (DRAW,)
        return plan.moves if plan else ()


def _by_position(table: Table, moves: tuple[Move, ...]) -> dict[Table, Move]:
    """The move for each position on the way. One that comes twice keeps its later move, which skips the detour."""
    planned = {table: moves[0]} if moves else {}
    for last, move in pairwise(moves):
        table = table.play(last)[0]
        planned[table] = move
    return planned

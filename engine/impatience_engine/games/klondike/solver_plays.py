"""What each step does to a Klondike state. That depends only on the table, so it is worked out once."""

from typing import Final, NamedTuple

from ...cards import KING, rank
from ...table import Table
from .solver_cards import ANY_GAP, BIT, CARD, GAP, KINGS, OWN_PLACE, PLACE_TAKEN, SUCCESSOR, mask_of
from .solver_line import BUILD, HOME, Step
from .solver_state import TALON, WIDTH, packed

TALON_BUILD, TALON_HOME, RUN_HOME, BASE_HOME, BASE_BUILD = range(0, 5 * WIDTH, WIDTH)
"""A set of steps is an integer too. A step's bit is its card's, shifted by one of these."""

# What a step gains, found by trial. These order the search, and have no bearing on a verdict.
_TURNING_UP: Final = 20
_EACH_CARD_BENEATH: Final = 3
_EMPTYING_A_COLUMN: Final = 10
_LEAVING_THE_TALON: Final = 1
_LEAVING_A_ONE_PASS_TALON: Final = 40
_EACH_RANK_BELOW_A_KING: Final = 2


class Play(NamedTuple):
    change: int
    """What it adds to a state, but for the cursor."""
    cost: int
    claim: int
    """The kind of place that it uses up. It is 0 for a card that must be drawn to, whose leaving shifts the others."""
    step: Step
    earlier: int = 0
    """For such a card, a state's bits for the cards that are drawn before it; and `later`, for those after it."""
    later: int = 0


class Plays(dict[int, Play]):
    """Each step's `Play`, by its bit."""

    def __init__(self, table: Table, ordered: bytes, roomy: int) -> None:
        """`ordered` is the part of the talon that must be drawn to. The places of `roomy` cards are never used up."""
        self._ordered, self._counted = ordered, ~roomy
        self._is_one_pass = table.variant.max_recycles == 0
        self.beneath: dict[int, int] = {}
        """The face-down card under each card that is or will be a base, or 0."""
        self._depth: dict[int, int] = {}
        self.floor_kings = 0
        for column, hidden in zip(table.piles, table.face_down, strict=False):
            below = 0
            for depth, card in enumerate(column[: hidden + 1]):
                self.beneath[BIT[card]], self._depth[card] = below, depth
                below = BIT[card]
            self.floor_kings |= mask_of(column[:1]) & KINGS

    def __missing__(self, key: int) -> Play:
        index = key.bit_length() - 1
        kind, bit = index - index % WIDTH, 1 << index % WIDTH
        card = CARD[bit]
        own, taken = OWN_PLACE[card], PLACE_TAKEN[card]
        if kind in (TALON_BUILD, BASE_BUILD):
            action, claim = BUILD, ANY_GAP if taken == GAP else taken * 3
            change = packed(places=-(taken & self._counted))
        else:
            action, claim = HOME, own * 3
            change = packed(due=SUCCESSOR[card] - bit, up=-bit, places=-(own & self._counted))

        gain = earlier = later = 0
        if kind == RUN_HOME:
            # A roomy card's place is open already, but a king may have lain on the floor since the deal.
            change += packed(places=taken & (self._counted | GAP))
        elif kind in (BASE_HOME, BASE_BUILD):
            turned = self.beneath[bit]
            place = OWN_PLACE[CARD[turned]] if turned else GAP
            change += packed(up=turned, bases=(turned & ~self.floor_kings) - bit, places=place)
            gain = _TURNING_UP + _EACH_CARD_BENEATH * self._depth[card] if turned else _EMPTYING_A_COLUMN
        else:
            change += packed(talon=-bit, up=bit, places=own)
            gain = _LEAVING_THE_TALON
            if self._is_one_pass:
                gain = _LEAVING_A_ONE_PASS_TALON + _EACH_RANK_BELOW_A_KING * (KING - rank(card))
            if card in self._ordered:
                before, _, after = self._ordered.partition(bytes([card]))
                claim, earlier, later = 0, mask_of(before) << TALON, mask_of(after) << TALON
        self[key] = play = Play(change, -gain, claim, (card, action), earlier, later)
        return play

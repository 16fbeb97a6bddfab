"""What each step does to a Klondike state. That depends only on the table, so it is worked out once."""

from typing import Final, TypeAlias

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
_EACH_DRAW_OF_ONE_PASS: Final = -30
"""With more passes, a later card gains one for each before it, since taking it leaves those in their threes."""

Play: TypeAlias = tuple[int, int, int, int, Step, int, int]
"""A plain tuple, for speed, of:

- The step's bit.
- What it adds to a state, but for the cursor.
- Its cost.
- The kind of place that it uses up. It is 0 for a card that must be drawn to, whose leaving shifts the others.
- The step.
- For a card that must be drawn to, a state's bits for the cards that are drawn before it, and for those after it.
"""


class Plays(dict[int, Play]):
    """Each step's `Play`, by the length of its bit."""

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

    def __missing__(self, length: int) -> Play:
        index = length - 1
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
            if card in self._ordered:
                before, _, after = self._ordered.partition(bytes([card]))
                claim, earlier, later = 0, mask_of(before) << TALON, mask_of(after) << TALON
                gain = _EACH_DRAW_OF_ONE_PASS * (len(before) + 1) if self._is_one_pass else gain + len(before)
        self[length] = play = (1 << index, change, -gain, claim, (card, action), earlier, later)
        return play

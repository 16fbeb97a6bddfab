"""Backbone's own piles, and the stored codes of the plays from them."""

from typing import Final

from ..notation import Notation, plays_from

LEFT_SPINE, RIGHT_SPINE, COCCYX = 8, 9, 10

NOTATION: Final = Notation(
    {LEFT_SPINE: "b1", RIGHT_SPINE: "b2", COCCYX: "c"},
    (
        *plays_from(LEFT_SPINE, "b1", first_code=76),
        *plays_from(RIGHT_SPINE, "b2", first_code=85),
        *plays_from(COCCYX, "c", first_code=94),
    ),
)

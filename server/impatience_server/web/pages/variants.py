"""The variants as data for the browser's rules, so that a new variant needs no line of JavaScript."""

from impatience_engine.cards import NAMES, SUITS
from impatience_engine.games.variant import Variant
from impatience_engine.moves import PILE_NAMES


def describe_variant(variant: Variant) -> dict[str, object]:
    """The fields of `Variant` in `engine/variants.js`."""
    dealt, face_down = variant.lay_out(bytes(range(variant.card_count)))
    columns, scoring, deals = PILE_NAMES[: variant.columns], variant.scoring, variant.numbered_deals
    return {
        "name": variant.name,
        "family": variant.family,
        "cards": variant.card_count,
        "columns": columns,
        "reserve": variant.reserve_names,
        "cells": [PILE_NAMES[pile] for pile in variant.cells],
        "keys": {f"Key{key}": pile for key, pile in zip(variant.reserve_keys, variant.reserve_names, strict=True)},
        "numberedDeals": deals and {"prefix": deals.prefix, "last": deals.last},
        "foundations": [f"f{index + 1}" for index in range(len(SUITS) * variant.decks)],
        "dealt": {PILE_NAMES[pile]: list(places) for pile, places in dealt.items()},
        "faceDown": dict(zip(columns, face_down, strict=True)),
        "takes": {
            below_name: [name for card, name in enumerate(NAMES) if variant.builds_on(card, below)]
            for below, below_name in enumerate(NAMES)
        },
        "gapTakes": [name for card, name in enumerate(NAMES) if variant.fills_a_gap(card)],
        "isOpen": variant.is_open,
        "movesRuns": variant.moves_runs,
        "cardsADraw": variant.cards_a_draw,
        "maxRecycles": variant.max_recycles,
        "allowsUndo": variant.allows_undo,
        "firstMoveWithinS": variant.first_move_within_s,
        "emptyBeforeAuto": [PILE_NAMES[pile] for pile in variant.empty_before_auto],
        "points": {
            "start": scoring.start,
            "foundation": scoring.foundation,
            "wasteToTableau": scoring.waste_to_tableau,
            "flip": scoring.flip,
            "leavingReserve": scoring.leaving_reserve,
            "recycle": scoring.recycle_penalty,
        },
    }

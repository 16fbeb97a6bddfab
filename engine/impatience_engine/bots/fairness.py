"""Which deals sound play clears without having to guess."""

from ..seeds import clean_seed
from ..table import Table
from ..variants import find_variant
from .chance import seeded_chance
from .games import play_out
from .levels import Level


def is_fair(variant: str, seed: str) -> bool:
    """Whether bots that can't peek clear the deal as often as its variant asks. It is the same every time.

    Each play goes its own way, so a deal that hangs on a guess is soon lost, and most are turned down by the first
    play. A clear also proves the deal winnable. After changing how bots play, check with `python -m bench fair`.
    """
    rules = find_variant(variant)
    deal, panel = Table.deal(rules, clean_seed(seed)), rules.fair_panel

    def clears(level: Level, number: int) -> bool:
        return play_out(deal, level, seeded_chance(f"fair:{level}:{number}")).is_cleared

    if not panel.is_worth_playing(deal):
        return False
    easy_wins = easy_losses = 0
    for number in range(max(panel.medium_wins, panel.easy_wins + panel.easy_losses)):
        if number < panel.medium_wins and not clears(Level.MEDIUM, number):
            return False
        if easy_wins < panel.easy_wins:
            if clears(Level.EASY, number):
                easy_wins += 1
            elif (easy_losses := easy_losses + 1) > panel.easy_losses:
                return False
    return True

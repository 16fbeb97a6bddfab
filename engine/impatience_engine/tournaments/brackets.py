"""Drawing a knock-out. Every match comes after those that feed it, so one pass in order settles all the byes."""

from .event import Event, Format, Match, Section


def draw_bracket(event: Event) -> None:
    field = len(event.entrants)
    slots = [event.entrants[seed] if seed < field else None for seed in _seed_order(field)]
    rounds = [[event.add_match(1, *pair) for pair in zip(slots[::2], slots[1::2], strict=True)]]
    while len(rounds[-1]) > 1:
        rounds.append(_halve(event, rounds[-1]))
    if event.rules.format is Format.DOUBLE:
        _draw_second_chances(event, rounds)
    elif event.rules.third_place and field >= 4:
        third_place = event.add_match(1, section=Section.THIRD)
        for slot, semi_final in enumerate(rounds[-2]):
            _send_loser(semi_final, third_place, slot)


def _seed_order(field: int) -> list[int]:
    """Seeds from 0, down the first round, such that the best meet last and get the byes."""
    order = [0]
    while len(order) < field:
        worst = 2 * len(order) - 1
        order = [seed for better in order for seed in (better, worst - better)]
    return order


def _halve(event: Event, feeders: list[Match]) -> list[Match]:
    matches = [event.add_match(feeders[0].round + 1, section=feeders[0].section) for _ in feeders[::2]]
    for index, feeder in enumerate(feeders):
        _send_winner(feeder, matches[index // 2], index % 2)
    return matches


def _draw_second_chances(event: Event, rounds: list[list[Match]]) -> None:
    winners_final = rounds[-1][0]
    losers_final = _draw_losers(event, rounds) if len(rounds) > 1 else None
    grand_final, second_final = (event.add_match(number, section=Section.FINAL) for number in (1, 2))
    _send_winner(winners_final, grand_final, 0)
    if losers_final:
        _send_winner(losers_final, grand_final, 1)
    else:
        _send_loser(winners_final, grand_final, 1)
    _send_winner(grand_final, second_final, 1)
    _send_loser(grand_final, second_final, 0)
    second_final.is_hidden = True


def _draw_losers(event: Event, rounds: list[list[Match]]) -> Match:
    """Draw the losers' bracket, and return its final."""
    survivors = [event.add_match(1, section=Section.LOSERS) for _ in rounds[1]]
    empty = {match.id for match in survivors}
    for index, opener in enumerate(rounds[0]):
        match = survivors[index // 2]
        _send_loser(opener, match, index % 2)
        if None in opener.players:
            match.is_hidden = True
        else:
            empty.discard(match.id)
    crossings = [0]
    for dropping in rounds[1:]:
        if len(survivors) > len(dropping):
            survivors = _halve(event, survivors)
            crossings = [crossing // 2 for crossing in crossings]
        crossings.append(_farthest_crossing(crossings, len(dropping)))
        matches = [event.add_match(survivor.round + 1, section=Section.LOSERS) for survivor in survivors]
        for index, (survivor, match) in enumerate(zip(survivors, matches, strict=True)):
            _send_loser(dropping[index ^ crossings[-1]], match, 0)
            _send_winner(survivor, match, 1)
            match.is_hidden = survivor.id in empty
        survivors = matches
    return survivors[0]


def _farthest_crossing(earlier: list[int], width: int) -> int:
    """Where a round's losers drop to, as a mask on their match's position: far from anyone they have beaten.

    Those were dropped by the `earlier` masks, and the highest bit in which two masks differ says how many times the
    bracket halves before they can meet. The latest victims matter most, being the likeliest to be still in.
    """

    def distances(crossing: int) -> list[int]:
        halvings = [(crossing ^ other).bit_length() for other in reversed(earlier)]
        return [min(halvings), *halvings]

    return max(range(width), key=distances)


def _send_winner(feeder: Match, match: Match, slot: int) -> None:
    feeder.winner_to, feeder.winner_slot = match.id, slot
    match.feeders_left += 1


def _send_loser(feeder: Match, match: Match, slot: int) -> None:
    feeder.loser_to, feeder.loser_slot = match.id, slot
    match.feeders_left += 1

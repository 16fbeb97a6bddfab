"""Everyone meets everyone, by the circle method. In an odd field one player rests each round, with no match."""

from .event import Event


def draw_round_robin(event: Event) -> None:
    circle: list[str | None] = [*event.entrants, None] if len(event.entrants) % 2 else [*event.entrants]
    for round_number in range(1, len(circle)):
        for index in range(len(circle) // 2):
            first, second = circle[index], circle[-1 - index]
            if first is not None and second is not None:
                event.add_match(round_number, first, second)
        circle.insert(1, circle.pop())  # turning this way leaves the top two seeds for the last round

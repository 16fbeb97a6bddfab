"""Perfect matchings of players numbered from 0."""

from hashlib import blake2b
from typing import Final

Pair = tuple[int, int]  # the lower number first

PLAN_ATTEMPTS: Final = 24


def cheapest_matching(size: int, costs: dict[Pair, int]) -> list[Pair]:
    """The cheapest way to pair everyone from the given pairs, in order; [] if there is none."""
    import rustworkx  # It is slow to load, and only a process that pairs needs it.

    ceiling = max(costs.values(), default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from([(first, second, ceiling - cost) for (first, second), cost in costs.items()])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in matching) if 2 * len(matching) == size else []


def plan_rounds(names: list[str], allowed: set[Pair], rounds: int) -> list[list[Pair]]:
    """This many rounds that use no pair twice, or [] if a bounded search finds none.

    Each attempt takes the cheapest round again and again, at arbitrary costs that depend only on the names. So once a
    plan's first round has been played, the rest of it is found again, however the players are numbered by then.
    """
    for attempt in range(PLAN_ATTEMPTS):
        costs = {pair: _arbitrary_cost(attempt, names[pair[0]], names[pair[1]]) for pair in sorted(allowed)}
        plan = []
        while pairs := cheapest_matching(len(names), costs):
            plan.append(pairs)
            if len(plan) == rounds:
                return plan
            for pair in pairs:
                del costs[pair]
    return []


def _arbitrary_cost(attempt: int, *names: str) -> int:
    return int.from_bytes(blake2b(repr((attempt, sorted(names))).encode(), digest_size=4).digest())

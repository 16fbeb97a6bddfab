"""Prometheus metrics. They have a port of their own, and none unless the operator names it."""

from typing import Final

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from .errors import CannotStart

_SECONDS: Final = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)

SOCKETS: Final = Gauge("impatience_sockets", "Open websockets on this node")
RACES: Final = Gauge("impatience_races", "Races that someone on this node is in or watching")
RACES_ENDED: Final = Counter("impatience_races_ended", "Races that this node ended", ["status"])
MOVES: Final = Counter("impatience_moves", "Moves that this node stored")
COMMIT: Final = Histogram("impatience_commit_seconds", "Time to store a batch of moves", buckets=_SECONDS)
LOOP_LAG: Final = Histogram("impatience_loop_lag_seconds", "How late a timer fires", buckets=_SECONDS)
SATURATED: Final = Gauge("impatience_saturated", "1 while this node has too much to do")
UNHEARD_NODES: Final = Gauge("impatience_unheard_nodes", "Nodes on the database that aren't heard on the bus")
DEALS: Final = Gauge("impatience_deal_pool", "Proved deals in stock", ["variant", "grade"])


def serve_metrics(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except OSError as error:
        raise CannotStart(f"can't serve metrics on {host} port {port}: {error.strerror}") from None

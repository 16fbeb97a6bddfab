"""Routes about the server itself."""

from functools import cache
from typing import Any, Literal

import msgspec

from impatience_protocol.ladder import SiteNotice

from ...node import Node
from ..api import Reply
from ..openapi import document
from ..routing import Routes

routes = Routes("server")


class Health(msgspec.Struct):
    status: Literal["ok"]
    unheard_nodes: int
    saturated: bool


@routes.get("/healthz")
async def check_health(node: Node) -> Health:
    """Tell whether this node can store moves, and deal and end races. If not, the status is 503."""
    await node.heartbeat.require_health()
    await node.races.trial.require_success()
    return Health("ok", len(node.peers.unheard), node.load.is_saturated)


class Time(msgspec.Struct):
    now_ms: int


@routes.get("/api/time")
async def tell_time(node: Node) -> Time:
    """Get the time that deadlines go by, in ms since 1970."""
    return Time(node.clock.now_ms())


@routes.get("/api/notice")
async def show_notice(node: Node) -> SiteNotice:
    """Get what the operator says to everyone, such as a warning of maintenance."""
    return node.notice.latest


@routes.get("/api/openapi.json")
async def describe_api() -> Reply[dict[str, Any]]:
    """Get this description."""
    return Reply.encoded(_encoded_description())


@cache
def _encoded_description() -> bytes:
    return msgspec.json.encode(document.describe_api())

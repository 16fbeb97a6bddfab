"""Mistakes in declaring a route are caught on import, and a refusal's figures reach the client as fields."""

import pytest

from impatience_client import Client, Refused
from impatience_server.web.routing import Routes, starlette_routes


def test_a_parameter_that_nothing_can_fill_is_refused():
    async def show(race_id: str) -> None: ...

    with pytest.raises(TypeError, match="show takes race_id"):
        Routes("races").get("/api/players/{player}")(show)


def test_a_route_cannot_be_declared_twice():
    async def show() -> None: ...

    routes = Routes("races")
    for _ in range(2):
        routes.get("/api/thing")(show)
    with pytest.raises(ValueError, match="GET /api/thing is declared twice"):
        starlette_routes(routes.operations)


async def test_the_wrong_method_is_told_all_the_right_ones(wire, node):
    response = await wire.request(node, "DELETE", "/api/me")
    assert (response.status_code, set(response.headers["allow"].split(", "))) == (405, {"GET", "HEAD", "POST"})


@pytest.mark.parametrize(
    ("path", "body", "figures"),
    [
        ("/api/guests", {"name": "x" * 41}, {"limit": 40}),
        ("/api/guests", {"name": "x" * 20_000}, {"limit": 16 * 1024}),
        ("/api/guests", {"name": " "}, {}),
        ("/api/accounts", {"name": "Too short", "password": "x"}, {"limit": 8}),
        ("/api/accounts", {"name": "Too long", "password": "x" * 257}, {"limit": 256}),
    ],
)
async def test_a_refusal_carries_only_the_figures_that_it_has(wire, node, path, body, figures):
    problem = (await wire.request(node, "POST", path, json=body)).json()
    assert {key: problem[key] for key in problem.keys() - {"error", "message"}} == figures


async def test_a_rate_limit_says_how_long_to_wait(wire, own_node):
    node = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    guest = await wire.guest(node)
    for _ in range(11):
        response = await wire.request(node, "GET", "/api/me/export", guest)
    assert (response.status_code, response.json()["retry_after_s"], response.headers["retry-after"]) == (429, 30, "30")


async def test_the_python_client_passes_the_figures_on(node):
    async with Client(node.url) as client:
        with pytest.raises(Refused) as raised:
            await client.become_guest("x" * 41)
    assert (raised.value.code, raised.value.limit, raised.value.retry_after_s) == ("bad_name", 40, None)

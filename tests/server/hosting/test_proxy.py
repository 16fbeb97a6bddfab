"""Two nodes behind each proxy that `deploy/` has a configuration for."""

import asyncio
import re
import socket
import sys

import httpx
import psutil
import pytest

from impatience_server.base.limits import MAX_HEADER_BYTES, MAX_ROSTER_BODY_BYTES
from tests.engine.tables import winning_game
from tests.rig.processes import free_port
from tests.rig.proxy import running_caddy, running_nginx
from tests.rig.replays import verified_replay
from tests.rig.wire import PATIENCE_S, Wire, assert_refused, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="each node needs a loopback address of its own")

SEED, WIN = winning_game("backbone")
VISITOR = "127.0.0.9"
CLAIMED_ROUND_TRIP_US = 999_000_000


class Visitor(Wire):
    """Checks the certificate, and has an address that isn't the proxy's."""

    def __init__(self, trust):
        super().__init__()
        transport = httpx.AsyncHTTPTransport(verify=trust, local_address=VISITOR)
        self.http = httpx.AsyncClient(transport=transport, trust_env=False, timeout=PATIENCE_S)
        self._trust = trust

    async def socket(self, *arguments, **options):
        return await super().socket(*arguments, **options, ssl=self._trust, local_addr=(VISITOR, 0))


def sockets_of(node):
    return sum(each.laddr.port == node.port for each in psutil.Process(node.process.pid).net_connections("tcp"))


@pytest.mark.parametrize("running_proxy", [running_caddy, running_nginx], ids=["Caddy", "nginx"])
async def test_a_site_is_served_over_tls_and_outlives_a_node(own_node, valkey, tmp_path, running_proxy):
    port, nodes = free_port(), {}
    settings = {"REDIS_URL": valkey.url, "IMPATIENCE_RATE_LIMITS": "on", "IMPATIENCE_TRUSTED_PROXIES": "127.0.0.1"}
    for host in ("127.0.0.2", "127.0.0.3"):
        nodes[host] = node = own_node("--host", host, "--port", port, **settings).launch()
        node.url, node.port = f"http://{host}:{port}", port
    first, second = (node.wait_until_up() for node in nodes.values())
    # Caddy finds a node that is added later. nginx is told of both.
    listed = ["127.0.0.2"] if running_proxy is running_caddy else list(nodes)

    with running_proxy(tmp_path, listed, port) as site:
        wire = Visitor(site.trust)
        try:
            await plain_http_is_sent_to_https(wire, site)
            await a_page_gets_its_files(wire, site)
            await the_cookie_is_secure_and_for_this_site_only(wire, site)
            await limits_count_the_visitors_own_address(wire, site, first)
            await the_longest_request_reaches_a_node(wire, site)
            listed[:] = nodes
            await a_new_node_is_used(wire, site, second)
            await a_race_across_both_nodes_outlives_one(wire, site, first)
            passed_on = await a_failed_request_is_logged_without_its_key(wire, site, second)
            round_trips_us = [int(each) for each in re.findall(rb"(?im)^x-client-rtt: (\d+)", passed_on)]
            assert len(round_trips_us) == (running_proxy is running_nginx)
            assert all(0 < each < CLAIMED_ROUND_TRIP_US for each in round_trips_us)
        finally:
            await wire.close()


async def plain_http_is_sent_to_https(wire, site):
    moved = await wire.http.get(f"http://localhost:{site.plain_port}/rules?a=b")
    assert moved.status_code == 308
    assert moved.headers["location"] == f"{site.url}/rules?a=b"
    assert (await wire.get(site, "/healthz"))["status"] == "ok"


async def a_page_gets_its_files(wire, site):
    [file, *_] = re.findall(r'"(/static/[^"]+)"', (await wire.request(site, "GET", "/")).text)
    assert (await wire.request(site, "GET", file)).status_code == 200
    assert (await wire.request(site, "GET", f"{file}.missing")).status_code == 404


async def the_cookie_is_secure_and_for_this_site_only(wire, site):
    made = await wire.request(site, "POST", "/api/me", headers={"origin": site.url})
    cookie, *attributes = made.headers["set-cookie"].split("; ")
    assert {"Secure", "HttpOnly"} <= set(attributes)

    here, foreign = ({"cookie": cookie, "origin": origin} for origin in (site.url, "https://elsewhere.example"))
    assert (await wire.request(site, "POST", "/api/races", headers=here, json={"variant": "vegas"})).status_code == 201
    assert_refused(await wire.request(site, "POST", "/api/races", headers=foreign), 403, "foreign_origin")
    lobby = await wire.socket(site, "/ws/lobby", headers=here)
    await lobby.send("ping")
    await lobby.until("pong")
    await (await wire.socket(site, "/ws/lobby", headers=foreign)).assert_closed(4403, "foreign_origin")


async def limits_count_the_visitors_own_address(wire, site, node):
    await node.sql("DELETE FROM allowances")
    await wire.request(site, "POST", "/api/guests", headers={"x-forwarded-for": "192.0.2.7"})
    assert [key for (key,) in await node.sql("SELECT key FROM allowances")] == [f"guests:{VISITOR}"]

    await node.sql("DELETE FROM allowances")
    async with httpx.AsyncClient(verify=site.trust, trust_env=False) as http:
        url = site.url.replace("localhost", "[::1]") + "/api/guests"
        await http.post(url, headers={"host": "localhost"}, extensions={"sni_hostname": "localhost"})
    assert [key for (key,) in await node.sql("SELECT key FROM allowances")] == ["guests:::/64"]


async def the_longest_request_reaches_a_node(wire, site):
    """The node's refusals have a code, and a proxy's own don't."""
    roster, guest = "/api/tournaments/nosuchcup2/roster", await wire.guest(site)
    longest = b'{"text": "Ada"}'.ljust(MAX_ROSTER_BODY_BYTES)
    headers = {"authorization": f"Bearer {guest['token']}", "content-type": "application/json"}
    assert_refused(await wire.http.post(site.url + roster, headers=headers, content=longest), 404, "not_found")
    cookie = {"cookie": "other=" + "x" * (MAX_HEADER_BYTES - 2000)}
    assert (await wire.http.get(f"{site.url}/healthz", headers=cookie)).status_code == 200


async def a_new_node_is_used(wire, site, node):
    async def is_used():
        await wire.get(site, "/healthz")
        return sockets_of(node) > 1

    await eventually(is_used)


async def a_race_across_both_nodes_outlives_one(wire, site, doomed):
    guests = [await wire.guest(site) for _ in range(2)]
    race_id = await wire.room(site, guests[0], variant="backbone", seed=SEED)
    racers = [await wire.seat(site, race_id, guest) for guest in guests]
    assert len(await doomed.sql("SELECT DISTINCT node_id FROM seats WHERE node_id IS NOT NULL")) == 2
    for racer in racers:
        await racer.send("ready")
    for racer in racers:
        await racer.until("start")
        await racer.send_moves(WIN[:20])
        await racer.until("ok", n=20)

    # It stays in DNS, as it does for a moment in Docker's.
    doomed.kill()
    closing = {asyncio.ensure_future(racer.connection.wait_closed()): racer for racer in racers}
    [closed], [still_open] = await asyncio.wait(closing, timeout=PATIENCE_S, return_when=asyncio.FIRST_COMPLETED)
    still_open.cancel()
    for _ in range(4):
        await wire.guest(site)

    back = await wire.seat(site, race_id, closing[closed].who)
    assert back.state["n"] == 20
    await back.send_moves(WIN[20:], 21)
    await closing[still_open].until("end")
    replay = await verified_replay(wire, site, race_id)
    assert sorted(len(seat["moves"]) for seat in replay["seats"]) == [20, len(WIN)]


async def a_failed_request_is_logged_without_its_key(wire, site, last_node):
    """Returns the request as the proxy passed it on."""
    last_node.kill()
    headers = {"referer": f"{site.url}/watch/abc?key=sesame", "x-client-rtt": str(CLAIMED_ROUND_TRIP_US)}

    def hear_and_hang_up():
        with broken.accept()[0] as connection:
            return connection.recv(65536)

    # The proxy tries a GET again for 10 s, but gives up a POST once it has been sent.
    with socket.create_server((last_node.url.split("/")[2].partition(":")[0], last_node.port)) as broken:
        hanging_up = asyncio.create_task(asyncio.to_thread(hear_and_hang_up))
        assert (await wire.request(site, "POST", "/ws/watch/abc?key=sesame", headers=headers)).status_code == 502
        passed_on = await hanging_up

    async def is_logged():
        return "/ws/watch/abc" in site.log.read_text()

    await eventually(is_logged)
    assert "sesame" not in site.log.read_text()
    return passed_on

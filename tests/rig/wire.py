import asyncio
import json
import time
import uuid

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE_S = 30
PASSWORD = "пароль with spaces"


async def eventually(probe, pause_s=0.05):
    """Poll until the probe gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := await probe()):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(pause_s)
    return value


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.heard = []

    async def send(self, t, **fields):
        await self.connection.send(json.dumps({"t": t, **fields}))

    async def send_moves(self, moves, first=1):
        for n, move in enumerate(moves, first):
            await self.send("move", n=n, m=move)

    async def next(self):
        # In Python 3.11, `wait_for` swallows a cancellation that comes together with the result.
        async with asyncio.timeout(PATIENCE_S):
            self.heard.append(json.loads(await self.connection.recv()))
        return self.heard[-1]

    async def until(self, t, where=lambda message: True, **fields):
        """Skip to a message. An error that wasn't expected fails the test."""
        while True:
            message = await self.next()
            if message["t"] == t and fields.items() <= message.items() and where(message):
                return message
            assert message["t"] != "error", message

    async def close_code(self):
        """Read to the end."""
        try:
            while True:
                await self.next()
        except ConnectionClosed as closed:
            return closed.rcvd and closed.rcvd.code

    async def assert_closed(self, close_code, error_code):
        assert await self.close_code() == close_code, self.heard
        assert (self.heard[-1]["t"], self.heard[-1]["code"]) == ("error", error_code)

    async def assert_silent(self):
        """Nothing comes before the answer to a message sent now."""
        await self.send("nonsense")
        assert (await self.next())["code"] == "malformed"

    def all(self, t):
        return [message for message in self.heard if message["t"] == t]


class Wire:
    """Requests and sockets to any node. `who` is a guest, as `POST /api/guests` gives one."""

    def __init__(self):
        self.http = httpx.AsyncClient(trust_env=False, verify=False, timeout=PATIENCE_S)
        self._connections = []

    async def close(self):
        await self.http.aclose()
        for connection in self._connections:
            connection.transport.abort()
            await connection.wait_closed()

    async def request(self, node, method, path, who=None, headers=None, **options):
        self.http.cookies.clear()
        return await self.http.request(method, node.url + path, headers=_bearer(who) | (headers or {}), **options)

    async def get(self, node, path, who=None):
        response = await self.request(node, "GET", path, who)
        assert response.status_code == 200, response.text
        return response.json()

    async def get_once(self, node, path, who, condition):
        """Waits until the document meets the condition."""

        async def probe():
            document = await self.get(node, path, who)
            return condition(document) and document

        return await eventually(probe)

    async def post(self, node, path, who=None, **body):
        response = await self.request(node, "POST", path, who, json=body)
        assert response.is_success, response.text
        return response.json()

    async def guest(self, node, **body):
        return await self.post(node, "/api/guests", **body)

    async def account(self, node):
        return await self.post(node, "/api/accounts", name=f"Player {uuid.uuid4().hex[:12]}", password=PASSWORD)

    async def room(self, node, who, **settings):
        race = await self.post(node, "/api/races", who, **{"variant": "klondike-1", "countdown_s": 0} | settings)
        return race["id"]

    async def socket(self, node, path, who=None, headers=None, **options):
        url = node.url.replace("http", "ws") + path
        headers = _bearer(who) | (headers or {})
        connection = await connect(url, additional_headers=headers, proxy=None, max_queue=None, **options)
        self._connections.append(connection)
        return Socket(connection)

    async def seat(self, node, race_id, who):
        socket = await self.socket(node, f"/ws/race/{race_id}", who)
        socket.who, socket.state = who, await socket.next()
        assert socket.state["t"] == "state", socket.state
        return socket

    async def watch(self, node, race_id, key=None):
        socket = await self.socket(node, f"/ws/watch/{race_id}" + (f"?key={key}" if key else ""))
        socket.state = await socket.next()
        assert socket.state["t"] == "state", socket.state
        return socket

    async def match(self, node, guests, variant="vegas", **seek):
        """Start a race between two players from the queue. Returns its id, then their sockets."""
        lobbies = [await self.socket(node, "/ws/lobby", guest) for guest in guests]
        for lobby in lobbies:
            await lobby.send("seek", variant=variant, **seek)
        [race_id] = {(await lobby.until("matched"))["race"] for lobby in lobbies}
        sockets = [await self.seat(node, race_id, guest) for guest in guests]
        for socket in sockets:
            await socket.send("ready")
        await sockets[0].until("state", lambda state: state["race"]["status"] == "countdown")
        await node.pass_time(race_id, 3)
        for socket in sockets:
            socket.start = await socket.until("start")
        return race_id, *sockets

    async def race(self, *nodes, **settings):
        """Start a race with a new guest on each of these nodes. Returns its id, then their sockets."""
        guests = [await self.guest(node) for node in nodes]
        race_id = await self.room(nodes[0], guests[0], seats=len(nodes), **settings)
        sockets = [await self.seat(node, race_id, guest) for node, guest in zip(nodes, guests, strict=True)]
        for socket in sockets:
            await socket.send("ready")
        for socket in sockets:
            socket.start = await socket.until("start")
        return race_id, *sockets


def _bearer(who):
    return {"authorization": f"Bearer {who['token']}"} if who else {}


def assert_refused(response, status, code):
    assert (response.status_code, response.json()["error"]) == (status, code), response.text
    assert 10 < len(response.json()["message"]) < 400

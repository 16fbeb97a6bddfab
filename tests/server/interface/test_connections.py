"""What a node does with a connection, whatever is said over it."""

import asyncio
import json
import resource
import subprocess
import sys

import psutil
import pytest
from websockets.frames import Frame, Opcode

from tests.rig.faults import health_becomes
from tests.rig.processes import IMPATIENCE, environment
from tests.rig.wire import Wire, assert_refused

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads or sets another process's limit")


def text_frames(*parts):
    opcodes = [Opcode.TEXT] + [Opcode.CONT] * len(parts)
    frames = (Frame(opcodes[i], part, fin=i == len(parts) - 1) for i, part in enumerate(parts))
    return b"".join(frame.serialize(mask=True) for frame in frames)


@pytest.mark.parametrize("subprotocol", ["impatience.v1.json", "impatience.v1.msgpack"])
@pytest.mark.parametrize(
    "parts",
    [
        [b"\xff"],
        [b'{"t":"ping","unread":"\xc0\xaf"}'],
        [b'{"t":"ping","unread":"' + b"x" * 200 + b'\xed\xa0\x80"}'],
        [b'{"t":"ping","unread":"\xd1', b'"}'],
    ],
)
async def test_a_text_frame_that_is_not_utf8_closes_the_socket(wire, node, parts, subprotocol):
    lobby = await wire.socket(node, "/ws/lobby", await wire.guest(node), subprotocols=[subprotocol])
    lobby.connection.transport.write(text_frames(*parts))
    await asyncio.wait_for(lobby.connection.wait_closed(), 20)
    assert lobby.connection.close_code == 1007


async def test_a_character_may_be_split_between_fragments(wire, node):
    lobby = await wire.socket(node, "/ws/lobby", await wire.guest(node))
    lobby.connection.transport.write(text_frames(b'{"t":"ping","unread":"\xd1', b'\x8f"}'))
    await lobby.until("pong")


@pytest.mark.parametrize("kib", [9, 60])
async def test_other_sites_cookies_break_neither_pages_nor_sockets(wire, node, kib):
    others = "".join(f"other{i}={'x' * 1000}; " for i in range(kib))
    headers = {"cookie": f"{others}impatience_token={(await wire.guest(node))['token']}", "origin": node.url}
    lobby = await wire.socket(node, "/ws/lobby", headers=headers)
    await lobby.send("ping")
    await lobby.until("pong")

    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    writer.write(f"GET / HTTP/1.1\r\nhost: x\r\ncookie: {headers['cookie']}; name=я\r\n".encode())
    await asyncio.sleep(0.05)
    writer.write(b"\r\n")
    assert b" 200 " in await reader.readline()
    writer.close()


@linux_only
def test_the_soft_limit_on_descriptors_is_raised(database_url):
    command = ["sh", "-c", 'ulimit -Sn 100; exec "$@"', "sh", *IMPATIENCE, "serve", "--port", "0"]
    settings = environment(DATABASE_URL=database_url, IMPATIENCE_WORKER="off")
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        soft, hard = psutil.Process(server.pid).rlimit(resource.RLIMIT_NOFILE)
        server.terminate()
    assert soft == hard > 100


@linux_only
async def test_a_node_short_of_descriptors_refuses_newcomers_politely_and_plays_on(wire, own_node):
    node = own_node().start()
    _, racer = await wire.race(node)
    psutil.Process(node.process.pid).rlimit(resource.RLIMIT_NOFILE, (128, 128))
    lobbies = []
    while "file descriptors" not in node.log:
        assert len(lobbies) < 128
        lobbies.append(await wire.socket(node, "/ws/lobby", racer.who))
    await lobbies[-1].assert_closed(1012, "unavailable")

    idlers = [await asyncio.open_connection("127.0.0.1", node.port) for _ in range(150)]
    for reader, writer in idlers:
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
        assert (head.split()[1], json.loads(body)["error"]) == (b"503", "unavailable")
        writer.close()
    newcomer = Wire()
    assert_refused(await newcomer.request(node, "GET", "/healthz"), 503, "unavailable")
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")
    assert node.log.count("file descriptors") <= 2

    for lobby in lobbies:
        await lobby.connection.close()
    await health_becomes(newcomer, node, 200)
    await newcomer.close()

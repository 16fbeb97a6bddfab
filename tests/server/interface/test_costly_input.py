"""No input holds up a node. `python -m bench holds` has the figures: these tests catch only work that runs away."""

import asyncio
import inspect
import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.routing import Route
from websockets.frames import Frame, Opcode

from bench.holds.inputs import (
    FIXED_PARTS,
    MADE_PARTS,
    PATTERNS,
    SOCKETS,
    costly_messages,
    requests_to,
    targets,
    topic_labels,
)
from impatience_engine import Game, IllegalMove, UnreadableMove
from impatience_engine.errors import BadSeed
from impatience_engine.moves import parse_move
from impatience_engine.seeds import clean_seed
from impatience_protocol.clubs import PastedRoster
from impatience_server.base.errors import Refusal
from impatience_server.base.ids import read_id
from impatience_server.base.limits import MAX_HEADER_BYTES, MAX_NAME_LENGTH
from impatience_server.base.slices import paced_list
from impatience_server.net.frames import end_of_short_frame, payload_of
from impatience_server.players.identity import own_cookies
from impatience_server.players.lookalikes import clean_account_name, keys_of, login_key
from impatience_server.players.names import clean_name
from impatience_server.tournaments.entering.pasted_names import read_names
from impatience_server.web.app import ROUTES, route_socket
from tests.rig.wire import assert_refused

MARKS = "a" + "\u0301\u0316" * 65_000
UPGRADE = (
    f"connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\nsec-websocket-key: {'A' * 22}==\r\n"
)
CHUNKED = b"POST /api/guests HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n"

pieces = st.sampled_from([*PATTERNS.values(), *'\t"\\:=f\0\ufeff']) | st.text(max_size=3)
patterns = st.lists(pieces, min_size=1, max_size=4).map("".join)


def texts(length):
    """A short pattern, repeated between two others: the shape that makes a parser go back over its input."""
    return st.builds(lambda a, b, c: a + b * (length // max(len(b), 1)) + c, patterns, patterns, patterns)


@contextmanager
def not_running_away():
    """A single pass over these inputs takes a few ms of processor time, and a pass for each character takes seconds."""
    began = time.thread_time()
    yield
    assert time.thread_time() - began < 0.5


@pytest.mark.parametrize("parse", [clean_name, clean_account_name, login_key, clean_seed, parse_move, own_cookies])
@given(text=st.just(MARKS) | st.just('impatience_a="' + "\\" * 64_000 + '"') | texts(64_000) | texts(100))
def test_any_text_is_read_or_refused_in_one_pass(parse, text):
    with not_running_away(), suppress(Refusal, BadSeed, IllegalMove, UnreadableMove):
        parse(text)


@given(texts(64_000) | patterns)
def test_any_part_of_a_url_is_an_id_or_is_not_found(text):
    with not_running_away(), suppress(Refusal):
        assert read_id(text, "race").isalnum()


@given(texts(30) | patterns)
def test_a_clean_name_is_clean_and_can_log_in_as_typed(typed):
    with suppress(Refusal):
        name = clean_name(typed)
        assert len(name) <= MAX_NAME_LENGTH
        assert login_key(typed) in keys_of(name)


def test_the_longest_name_and_seed_may_be_typed_in_four_times_as_many_characters():
    decomposed = "\u03b1\u0313\u0300\u0345"
    assert clean_name(decomposed * 40) == "\u1f82" * 40
    assert clean_name("a" + " " * 10_000 + "b") == "a b"
    assert clean_seed(decomposed * 64) == "\u1f82" * 64


@given(texts(3900) | texts(64_000) | texts(30), st.integers(1, 3))
async def test_any_roster_is_read_or_refused_in_one_pass(line, count):
    with not_running_away(), suppress(Refusal):
        pasted = await read_names(PastedRoster("\n".join([line] * count)))
        assert all(0 < len(name) <= MAX_NAME_LENGTH for name in pasted.names)


@given(st.binary(max_size=140), st.integers(0, 150))
def test_the_quick_way_takes_a_frame_only_if_it_is_short_and_whole(payload, cut):
    frame = Frame(Opcode.BINARY, payload).serialize(mask=True)
    end = end_of_short_frame(frame[:cut], 0)
    assert end == (len(frame) if len(payload) <= 125 and cut >= len(frame) else 0)
    assert not end or payload_of(frame, 0, end) == payload


async def test_long_work_takes_turns_with_the_loop_and_with_other_work():
    order = []

    def work(name):
        for _ in range(5):
            time.sleep(0.003)
            yield order.append(name)

    await asyncio.gather(paced_list(work("a")), paced_list(work("b")))
    assert "".join(order) == "ababababab"


def test_the_benchmark_has_inputs_for_every_route_and_message():
    """If this fails for a new route, give `bench/holds/inputs.py` a value for the new part of its path."""
    assert all(isinstance(route, Route) for route in ROUTES)
    for target in targets():
        assert set(target.parts) <= {*FIXED_PARTS, *MADE_PARTS}, target.path
    assert inspect.getsource(route_socket).count('case ["ws"') == len(SOCKETS)
    assert topic_labels(dict.fromkeys(MADE_PARTS, ("22",)))["replay"] == "replay:22"
    [preview] = [target for target in targets() if target.path.endswith("/roster/preview")]
    sizes = [len(request.body) for request in requests_to(preview, dict.fromkeys(MADE_PARTS, ("22",)))]
    assert preview.max_body_bytes - 100 < max(sizes) <= preview.max_body_bytes
    assert {"move with arrows in m", "seek with spaces in variant"} <= dict(costly_messages()).keys()


async def test_a_name_of_countless_marks_is_refused_wherever_it_is_sent(wire, node):
    guest, shorter = await wire.guest(node), MARKS[:2500]
    terms = {"name": "Club", "format": "swiss", "variant": "vegas"}
    roster = f"/api/tournaments/{(await wire.post(node, '/api/tournaments', guest, **terms))['id']}/roster"
    for path, body, status, code in [
        (f"{roster}/preview", {"text": MARKS}, 400, "bad_name"),
        (roster, {"text": f"Anna\n{shorter}"}, 400, "bad_name"),
        ("/api/guests", {"name": shorter}, 400, "bad_name"),
        ("/api/tournaments", terms | {"name": shorter}, 400, "bad_name"),
        ("/api/races", {"variant": "vegas", "seed": shorter}, 400, "bad_seed"),
        ("/api/login", {"name": shorter[:1200], "password": shorter[:1200]}, 401, "wrong_password"),
    ]:
        assert_refused(await wire.request(node, "POST", path, guest, json=body), status, code)


async def answer_to(node, sent, piece_bytes=None):
    """The status, and the body of a refusal."""
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    with closing(writer):
        for start in range(0, len(sent), piece_bytes or len(sent)):
            writer.write(sent[start : start + (piece_bytes or len(sent))])
            await asyncio.sleep(0)
        status = int((await reader.readuntil(b"\r\n\r\n")).split()[1])
        return status, json.loads(await reader.read()) if status >= 400 else None


@pytest.mark.parametrize("piece_bytes", [None, 1000, 60_000])
@pytest.mark.parametrize(
    ("path", "more", "granted"), [("/api/time", "", 200), ("/ws/lobby", UPGRADE, 101)], ids=["http", "ws"]
)
@pytest.mark.parametrize(
    "head", ["GET {path}?{padding} HTTP/1.1\r\n", "GET {path} HTTP/1.1\r\nx: {padding}\r\n"], ids=["url", "header"]
)
async def test_the_limit_on_headers_is_exact_however_they_arrive(node, head, path, more, granted, piece_bytes):
    def of_size(size):
        whole = f"{head}host: a\r\n{more}\r\n"
        return whole.format(path=path, padding="a" * (size - len(whole.format(path=path, padding="")))).encode()

    assert await answer_to(node, of_size(MAX_HEADER_BYTES), piece_bytes) == (granted, None)
    for size in (MAX_HEADER_BYTES + 1, 100_000, 300_000):
        status, problem = await answer_to(node, of_size(size), piece_bytes)
        assert (status, problem["error"], problem["limit"]) == (431, "too_big", MAX_HEADER_BYTES)


@pytest.mark.parametrize(
    ("sent", "status", "limit"),
    [
        (b"GET / HTTP/1.1\r\nhost: a\r\n" + b"a:\r\n" * 200 + b"\r\n", 431, 200),
        (b"GET /?" + b"a&" * 2001 + b" HTTP/1.1\r\nhost: a\r\n\r\n", 431, 2000),
        (CHUNKED + b"1\r\n \r\n" * 1025 + b"0\r\n\r\n", 413, 1024),
        (CHUNKED + b"0\r\n" + b"a:\r\n" * 10_000 + b"\r\n", 431, 200),
        (CHUNKED + b"nonsense\r\n", 400, None),
        (b"\x16\x03\x01", 400, None),
        (b"GET / HTTP/1.1\r\n\r\n", 400, None),
        (b"GET / HTTP/1.1\r\nhost: a\r\nHost: b\r\n\r\n", 400, None),
        (CHUNKED.replace(b"chunked", b"gzip, chunked") + b"0\r\n\r\n", 400, None),
    ],
    ids=["lines", "items", "chunks", "trailers", "nonsense", "TLS", "no host", "two hosts", "gzip"],
)
async def test_a_request_of_too_many_parts_is_told_the_limit(node, sent, status, limit):
    answered, problem = await answer_to(node, sent)
    assert (answered, problem.get("limit")) == (status, limit)


async def test_the_limit_on_headers_holds_for_a_request_behind_another(node):
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    with closing(writer):
        head = b"GET /api/time HTTP/1.1\r\nhost: a\r\nx: "
        writer.write(b"".join(head + b"a" * size + b"\r\n\r\n" for size in (60_000, 60_000, 100_000)))
        statuses = [answer[:3] for answer in (await reader.read()).split(b"HTTP/1.1 ")[1:]]
    assert statuses == [b"200", b"200", b"431"]


@pytest.mark.parametrize("piece_bytes", [1, 7, 10_000])
async def test_requests_behind_bodies_of_either_kind_are_answered_in_order(node, piece_bytes):
    names = [b'{"name":\r\n\r\n"%s"}' % name for name in (b"Ann", b"Bob")]
    sent = CHUNKED + b"%x\r\n%s\r\n0\r\norigin: https://elsewhere.example\r\n\r\n" % (len(names[0]), names[0])
    sent += b"POST /api/guests HTTP/1.1\r\nhost: a\r\ncontent-length: %d\r\n\r\n%s\r\n" % (len(names[1]), names[1])
    sent += b"GET /api/time/?a=%20 HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n"
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    with closing(writer):
        for start in range(0, len(sent), piece_bytes):
            writer.write(sent[start : start + piece_bytes])
            await asyncio.sleep(0)
        first, second, third = (await reader.read()).split(b"HTTP/1.1 ")[1:]
    assert (b'"Ann"' in first, b'"Bob"' in second) == (True, True)
    assert b"location: /api/time?a=%20\r\n" in third


@pytest.mark.parametrize("more", ["", "connection: upgrade\nupgrade: websocket, h2c\n"])
async def test_a_stream_in_http_1_0_has_no_chunks_and_a_line_may_end_without_a_return(wire, node, more):
    race_id, racer = await wire.race(node)
    await racer.send("stop")
    await racer.until("end")
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    with closing(writer):
        asked = f"GET /api/players/{racer.who['id']}/replays HTTP/1.0\nauthorization: Bearer {racer.who['token']}\n"
        writer.write(f"{asked}{more}\n".encode())
        assert json.loads((await reader.read()).partition(b"\r\n\r\n")[2])["race"] == race_id


async def test_a_bad_handshake_is_refused(node):
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    with closing(writer):
        writer.write(f"GET /ws/lobby HTTP/1.1\r\nhost: a\r\n{UPGRADE.replace('13', '12')}\r\n".encode())
        assert (await reader.read()).startswith(b"HTTP/1.1 400")


async def test_a_flood_of_frames_is_answered_in_order_and_a_long_game_is_resumed_whole(wire, node):
    race_id, racer = await wire.race(node, seed="1")
    moves = ["draw", "draw", "restart", *["draw", "draw", "undo"] * 1000]
    frames = [Frame(Opcode.TEXT, json.dumps({"t": "move", "n": n, "m": m}).encode()) for n, m in enumerate(moves, 1)]
    frames[2000:2001] = [Frame(Opcode.TEXT, b"", fin=False), Frame(Opcode.CONT, frames[2000].data)]
    racer.connection.transport.write(b"".join(frame.serialize(mask=True) for frame in frames))
    await racer.until("ok", n=len(moves))
    assert [ok["n"] for ok in racer.all("ok")] == list(range(1, len(moves) + 1))

    game = Game("klondike-1", "1")
    line = [["draw", game.play("draw")] for _ in range(1000)]
    again = await wire.seat(node, race_id, racer.who)
    assert (again.state["n"], again.state["line"]["moves"]) == (len(moves), line)
    await again.send("move", n=len(moves) + 1, m="undo")
    await again.until("ok")


def test_cycles_that_were_set_aside_are_collected_once_memory_has_grown():
    script = """
import gc, sys, weakref
from impatience_server.base.garbage import collect_in_small_steps
class Cycle: pass
collect_in_small_steps()
cycle = Cycle(); cycle.itself = cycle; is_kept = weakref.ref(cycle)
gc.collect(); del cycle; gc.collect()
assert is_kept()
ballast = [object() for _ in range(8 * sys.getallocatedblocks())]
gc.collect()
assert not is_kept()
"""
    subprocess.run([sys.executable, "-c", script], check=True)

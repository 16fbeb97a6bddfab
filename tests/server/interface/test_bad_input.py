import asyncio
import json
from contextlib import closing, suppress
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_protocol.codec import JSON, MSGPACK, Malformed, Reader
from impatience_protocol.messages import FromRacer, Message
from tests.rig.replay_files import anything
from tests.rig.wire import assert_refused

DEEP = "[" * 2000
NOT_JSON = ["{", "[]", "null", '"x"', "\xff", '{"x": ' + DEEP + "}", '{"x": ' + DEEP + "]" * 2000 + "} x", "{}{}"]
WRONG_VALUES = ["[]", "{}", "true", "1.5", "-1", "9" * 30, "9" * 4400, "1e999", r'"\u0000"', r'"\ud800"', '""', DEEP]


@pytest.mark.parametrize("body", NOT_JSON, ids=range(len(NOT_JSON)))
async def test_a_body_that_is_not_a_json_object_is_refused(wire, node, body):
    guest = await wire.guest(node)
    for path in ("/api/guests", "/api/races"):
        assert_refused(await wire.request(node, "POST", path, guest, content=body.encode("latin-1")), 400, "malformed")


@pytest.mark.parametrize("field", ["variant", "seats", "time_limit_s", "countdown_s", "spectate", "delay_s", "seed"])
async def test_a_wrong_value_in_any_field_of_a_room_is_a_400(wire, node, field):
    guest = await wire.guest(node)
    for value in WRONG_VALUES:
        body = f'{{"variant": "vegas", "{field}": {value}}}'
        response = await wire.request(node, "POST", "/api/races", guest, content=body)
        is_a_seed = field == "seed" and value in ("1.5", "-1", "9" * 30, "1e999")
        assert response.status_code == (201 if is_a_seed else 400), value[:40]
        assert len(response.text) < 700


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "\u3164", "a\0b", "a\nb", "\u202eabc", "x" * 41, "\ud800", 7])
async def test_a_bad_name_is_refused(wire, node, name):
    response = await wire.request(node, "POST", "/api/guests", content=json.dumps({"name": name}))
    assert_refused(response, 400, "malformed" if name in ("\ud800", 7) else "bad_name")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("\ufeff  Юля  Ким\r\n", "Юля Ким"), ("e\u0301", "é"), ("<b>'); --\"\\", "<b>'); --\"\\"), ("🃏", "🃏")],
)
async def test_a_name_is_tidied_and_stays_text(wire, node, typed, name):
    guest = await wire.guest(node, name=typed)
    assert await wire.get(node, f"/api/players/{guest['id']}") == {
        "id": guest["id"],
        "name": name,
        "bot": False,
        "ratings": {},
    }


@pytest.mark.parametrize("wrong_id", ["2222222222", "%00", "%ff%fe", "'", "я" * 500])
async def test_an_unknown_id_is_not_found(wire, node, wrong_id):
    for path in (
        f"/api/races/{wrong_id}",
        f"/api/races/{wrong_id}/replay",
        f"/api/players/{wrong_id}",
        f"/api/{wrong_id}",
    ):
        assert_refused(await wire.request(node, "GET", path), 404, "not_found")
    for path in (f"/ws/race/{wrong_id}", f"/ws/watch/{wrong_id}", f"/ws/{wrong_id}"):
        await (await wire.socket(node, path, await wire.guest(node))).assert_closed(4404, "not_found")


async def test_a_wrong_method_names_the_right_one(wire, node):
    assert_refused(await wire.request(node, "GET", "/api/guests"), 405, "wrong_method")


async def test_a_request_that_offers_http_2_keeps_its_body(wire, node):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
    assert (await wire.request(node, "POST", "/api/guests", headers=offer, json={"name": "Ann"})).json()[
        "name"
    ] == "Ann"


async def test_an_unknown_message_is_told_the_known_ones(wire, node):
    lobby = await wire.socket(node, "/ws/lobby", await wire.guest(node))
    await lobby.send("teleport")
    assert "one of seek, cancel" in (await lobby.next())["message"]


async def test_a_large_body_is_refused_however_it_is_sent(wire, node):
    async def chunks():
        for _ in range(20):
            yield b" " * 1024

    for content in (b" " * 17_000, chunks()):
        assert_refused(await wire.request(node, "POST", "/api/guests", content=content), 413, "too_big")


async def test_unreadable_frames_are_answered_and_play_goes_on(wire, node):
    _, racer = await wire.race(node)
    frames = [*NOT_JSON, "", b"\x01", '{"t": "teleport"}', '{"t": "move"}', '{"t": 5}']
    frames += [f'{{"t": "move", "n": {n}, "m": "draw"}}' for n in ("true", '"1"', "1.5", "null")]
    frames += [f'{{"t": "move", "n": 1, "m": {m}}}' for m in WRONG_VALUES if len(m) < 4000]
    for frame in (frame for frame in frames if len(frame) < 4000):
        await racer.connection.send(frame)
        await racer.until("error", code="malformed", n=0, view=racer.start["view"])
    await racer.send("move", n=10**400, m="draw")
    await racer.until("error", code="out_of_order")
    await racer.connection.send(['{"t": "move", "n"', ': 1, "m": "draw"}'])
    await racer.until("ok", n=1)


@pytest.mark.parametrize("frame", [" " * 4097, [" " * 3000] * 2], ids=["whole", "in fragments"])
async def test_a_frame_over_4_kib_closes_only_its_own_socket(wire, node, frame):
    _, racer, rival = await wire.race(node, node)
    await racer.connection.send('{"t": "hint"}'.ljust(4096))
    await racer.until("hint")
    await asyncio.gather(racer.connection.send(frame), return_exceptions=True)
    await racer.assert_closed(1009, "too_big")
    await rival.send("move", n=1, m="draw")
    await rival.until("ok")


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Basic abc"])
async def test_a_missing_or_wrong_token_is_refused(wire, node, header):
    headers = {"authorization": header} if header else {}
    assert_refused(await wire.request(node, "POST", "/api/races", headers=headers), 401, "unauthorized")
    for path in ("/ws/lobby", "/ws/race/2222222222"):
        await (await wire.socket(node, path, headers=headers)).assert_closed(4401, "unauthorized")


async def test_a_token_is_stored_hashed(wire, node):
    guest = await wire.guest(node)
    stored = await node.sql("SELECT hash FROM tokens WHERE player_id = $1", guest["id"])
    assert [row[0] for row in stored] == [sha256(guest["token"].encode()).digest()]


async def test_the_cookie_counts_only_from_this_site(wire, node):
    set_cookie = (await wire.request(node, "POST", "/api/guests")).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax"} <= set(set_cookie.split("; "))
    cookie, room = {"cookie": set_cookie.partition(";")[0]}, {"variant": "vegas"}
    here = cookie | {"origin": node.url}
    assert (await wire.request(node, "POST", "/api/races", headers=here, json=room)).status_code == 201
    await (await wire.socket(node, "/ws/lobby", headers=here)).assert_silent()
    assert_refused(await wire.request(node, "POST", "/api/races", headers=cookie, json=room), 401, "unauthorized")
    for origin in ("https://elsewhere.example", "null", f"{node.url}0", "http://127.0.0.1"):
        foreign = cookie | {"origin": origin}
        assert_refused(await wire.request(node, "POST", "/api/races", headers=foreign), 403, "foreign_origin")
        await (await wire.socket(node, "/ws/lobby", headers=foreign)).assert_closed(4403, "foreign_origin")
        assert "set-cookie" not in (await wire.request(node, "POST", "/api/guests", headers=foreign)).headers


def as_msgpack(document):
    try:
        return msgspec.msgpack.encode(document)
    except (OverflowError, UnicodeError):
        return b"\x81\xa1t\xa3\xed\xa0\x80"


documents = st.fixed_dictionaries(
    {}, optional={"t": st.sampled_from(["move", "hint"]) | anything, "n": anything, "m": anything, "x": anything}
)
frames = st.binary() | documents.map(as_msgpack) | documents.map(lambda document: json.dumps(document).encode())


@settings(max_examples=800)
@given(
    frames | st.integers(1, 4000).map(lambda depth: b"\x81\xa1x" + b"\x91" * depth), st.sampled_from([JSON, MSGPACK])
)
def test_any_frame_is_a_message_or_is_malformed(frame, encoding):
    try:
        outcome = Reader(FromRacer).read(frame, encoding)
    except Malformed as error:
        outcome = encoding.encode(str(error))
    assert isinstance(outcome, Message) or len(outcome) < 2000


@pytest.mark.long
async def test_a_client_that_stalls_is_hung_up_on_and_a_silent_websocket_is_pinged(wire, node):
    async def answer_to(opening, drip=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
        writer.write(opening)
        heard = b""
        with suppress(ConnectionError), closing(writer):
            while not (reader.at_eof() or heard.endswith(b"\x89\x011")):
                writer.write(drip)
                with suppress(TimeoutError):
                    heard += await asyncio.wait_for(reader.read(4096), 1)
        return heard

    async def answers_around_a_rest():
        reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
        with closing(writer):
            for rest_s in (6, 0):
                writer.write(b"GET /api/time HTTP/1.1\r\nhost: here\r\n\r\n")
                await asyncio.sleep(rest_s)
            return await reader.read()

    race_id, racer = await wire.race(node)
    upgrade = "connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\nsec-websocket-key: "
    async with asyncio.timeout(60):
        silent, endless_headers, stalled_body, unwanted_body, websocket, rested = await asyncio.gather(
            answer_to(b""),
            answer_to(b"GET / HTTP/1.1\r\nhost: here\r\nx: ", drip=b"x"),
            answer_to(b"POST /api/guests HTTP/1.1\r\nhost: here\r\ncontent-length: 999\r\n\r\n{"),
            answer_to(b"POST /api/nothing HTTP/1.1\r\nhost: here\r\ncontent-length: 999\r\n\r\n", drip=b" "),
            answer_to(f"GET /ws/watch/{race_id} HTTP/1.1\r\nhost: here\r\n{upgrade}{'A' * 22}==\r\n\r\n".encode()),
            answers_around_a_rest(),
        )
    assert rested.count(b"HTTP/1.1 200") == 2
    assert silent == endless_headers == b""
    assert b"must arrive within 20 s" in stalled_body
    assert unwanted_body.startswith(b"HTTP/1.1 404")
    assert websocket.endswith(b"\x89\x011")
    await racer.assert_silent()

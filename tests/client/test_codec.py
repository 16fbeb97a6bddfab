"""The client's msgpack against the server's."""

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from impatience_client.codec import pack, unpack
from impatience_engine import Game
from impatience_protocol.codec import MSGPACK, Reader
from impatience_protocol.messages import FromRacer, Move, Ok, ToRacer

TO_RACER = Reader(ToRacer)
OK = {"t": "ok", "n": 1, "ms": 2, "up": [], "credit_ms": 3}


@given(st.integers(0, 2**63), st.text())
def test_each_side_reads_what_the_other_writes(n, text):
    move, ok = Move(n, text), Ok(n, n, [text], n, Game("backbone", "1").view())
    assert Reader(FromRacer).read(pack(move), MSGPACK) == move
    assert unpack(MSGPACK.encode(ok), TO_RACER) == ok


@pytest.mark.parametrize("later", [1.5, b"\xff", {1: 2}, {(1, 2): 3}, msgpack.ExtType(5, b""), msgpack.Timestamp(1)])
def test_a_later_servers_field_is_ignored(later):
    assert unpack(msgpack.packb(OK | {"later": later}), TO_RACER) == Ok(1, 2, [], 3)


@pytest.mark.parametrize("plain", [{"t": "later"}, OK | {"n": "1"}, {}, [], None])
def test_a_message_that_is_not_known_is_skipped(plain):
    assert unpack(msgpack.packb(plain), TO_RACER) is None


@given(st.binary())
def test_bytes_that_hold_no_message_are_skipped(data):
    assert unpack(data, TO_RACER) is None

"""The short cut for small frames gives what the websockets library would."""

import asyncio
import json

from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from impatience_protocol.codec import JSON, MSGPACK
from impatience_protocol.messages import Hint
from impatience_server.net.frames import end_of_short_frame, framed, payload_of


@given(st.binary(max_size=200), st.binary(max_size=5), st.integers(0, 210))
def test_only_a_whole_short_frame_is_read(payload, before, kept):
    frame = Frame(Opcode.BINARY, payload).serialize(mask=True)
    data = before + frame[:kept]
    end = end_of_short_frame(data, len(before))
    assert end == (len(data) if len(payload) < 126 and kept >= len(frame) else 0)
    assert not end or payload_of(data, len(before), end) == payload


@given(st.text(max_size=300), st.sampled_from([JSON, MSGPACK]))
def test_a_message_is_framed_as_the_library_would(text, encoding):
    opcode = Opcode.TEXT if encoding.is_text else Opcode.BINARY
    assert framed(encoding, Hint(text)) == Frame(opcode, encoding.encode(Hint(text))).serialize(mask=False)


async def test_frames_may_be_cut_anywhere_and_mixed_with_pings(wire, node):
    _, racer = await wire.race(node)
    moves = [Frame(Opcode.TEXT, json.dumps({"t": "move", "n": n, "m": "draw"}).encode()) for n in range(1, 7)]
    frames = [frame.serialize(mask=True) for frame in (moves[0], Frame(Opcode.PING, b"x"), *moves[1:])]
    for piece in (
        b"".join(frames[:3]),
        frames[3] + frames[4][:1],
        frames[4][1:9],
        frames[4][9:] + b"".join(frames[5:]),
    ):
        racer.connection.transport.write(piece)
        await asyncio.sleep(0.03)
    await racer.until("ok", n=6)

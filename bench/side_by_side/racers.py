"""Racers that say on the wire what each peer's own client would."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

import httpx
import msgspec

from impatience_engine import Game

from ..driver import AT_ONCE, BINARY, TEXT, Racer, frame
from ..games import Script

_JOIN_ROOM, _ERROR, _ROOM_STATE, _ROOM_STATE_PATCH, _ROOM_REQUEST, _ROOM_RESPONSE = 10, 11, 14, 15, 21, 22
_UINT8, _UINT16, _OK = 0xCC, 0xCD, 0
_EVENT = b"42/race,"
_UPDATE = _EVENT + b'["update"'


def foundations(script: Script) -> list[int]:
    """The cards on the foundations after each number of moves, from none."""
    return _foundations(script.variant, script.seed, tuple(script.moves))


@cache
def _foundations(variant: str, seed: str, moves: tuple[str, ...]) -> list[int]:
    game = Game(variant, seed)
    counts = [game.foundation]
    for move in moves:
        game.play(move)
        counts.append(game.foundation)
    return counts


class _PeerRacer(Racer):
    headers = ""

    def __init__(self, race_id: str, script: Script) -> None:
        super().__init__(race_id, script)
        self._foundations = foundations(script)

    def _described(self, n: int, move: str) -> dict[str, object]:
        """A peer has no engine, so it takes the racer's word for their progress."""
        return {"n": n, "m": move, "foundation": self._foundations[n]}


class _ColyseusRacer(_PeerRacer):
    def send_move(self, n: int, move: str) -> None:
        """`room.request("move", ...)`. Colyseus writes its id as msgpack would, but little-endian."""
        request_id = [n] if n < 128 else [_UINT8, n] if n < 256 else [_UINT16, n & 0xFF, n >> 8]
        body = msgspec.msgpack.encode(self._described(n, move))
        self.transport.write(frame(BINARY, bytes((_ROOM_REQUEST, *request_id)) + b"\xa4move" + body))

    def heard(self, payload: bytes) -> None:
        code = payload[0]
        if code == _ROOM_RESPONSE:
            status_at = {_UINT8: 3, _UINT16: 4}.get(payload[1], 2)
            answer = msgspec.msgpack.decode(payload[status_at + 1 :])
            if payload[status_at] == _OK:
                self.acknowledged(answer)
            else:
                self.fault = self.fault or f"refused: {answer}"
        elif code == _ROOM_STATE_PATCH:
            self.progress_heard += 1
        elif code == _JOIN_ROOM:
            self.transport.write(frame(BINARY, bytes((_JOIN_ROOM,))))
        elif code == _ROOM_STATE:
            self.has_started.set()
        elif code == _ERROR:
            self.fault = self.fault or f"error {payload!r}"


class _Seat(msgspec.Struct):
    n: int
    foundation: int


class _Race(msgspec.Struct):
    seats: tuple[_Seat, _Seat]


class _State(msgspec.Struct, rename={"race": "G", "number": "_stateID"}):
    race: _Race
    number: int


_UPDATE_DECODER = msgspec.json.Decoder(tuple[str, str, _State, msgspec.Raw])


class _BoardgameRacer(_PeerRacer):
    """Socket.IO on a websocket from the start, which is where its client ends up after a first poll."""

    def __init__(self, race_id: str, script: Script, seat: int, credentials: str) -> None:
        super().__init__(race_id, script)
        self._seat, self._credentials = seat, credentials
        self._state_number = self._rival_foundation = 0

    def send_move(self, n: int, move: str) -> None:
        player = str(self._seat)
        made = {"type": "move", "args": [self._described(n, move)], "playerID": player}
        action = {"type": "MAKE_MOVE", "payload": made | {"credentials": self._credentials}}
        self._emit("update", action, self._state_number, self.race_id, player)

    def heard(self, payload: bytes) -> None:
        if payload.startswith(_UPDATE):
            self._updated(_UPDATE_DECODER.decode(payload[len(_EVENT) :])[2])
        elif payload == b"2":  # Engine.IO's ping
            self.transport.write(frame(TEXT, b"3"))
        elif payload.startswith(b"0"):  # Engine.IO is open
            self.transport.write(frame(TEXT, b"40/race,"))
        elif payload.startswith(b"40"):  # The namespace is joined
            self._emit("sync", self.race_id, str(self._seat), self._credentials, 2)
        elif payload.startswith(_EVENT + b'["sync"'):
            self.has_started.set()

    def _updated(self, state: _State) -> None:
        """The new state is the only acknowledgement there is. After a refusal, it comes with the same number."""
        if state.number == self._state_number:
            self.fault = self.fault or "a move was refused"
        self._state_number = state.number
        own, rival = state.race.seats[self._seat], state.race.seats[1 - self._seat]
        if own.n != self.answered:
            self.acknowledged(own.n)
        self.progress_heard += rival.foundation != self._rival_foundation
        self._rival_foundation = rival.foundation

    def _emit(self, *event: object) -> None:
        self.transport.write(frame(TEXT, _EVENT + msgspec.json.encode(event)))


async def seat_on_colyseus(url: str, count: int, scripts: list[Script]) -> list[Racer]:
    async def start_race(http: httpx.AsyncClient, script: Script) -> list[Racer]:
        first = await _post(http, "/matchmake/create/race")
        second = await _post(http, f"/matchmake/joinById/{first['roomId']}")
        rivals: list[Racer] = [_ColyseusRacer(first["roomId"], script) for _ in range(2)]
        for racer, seat in zip(rivals, (first, second), strict=True):
            await racer.connect(url, f"/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}")
        return rivals

    return await _seat(url, count, scripts, start_race)


async def seat_on_boardgame(url: str, count: int, scripts: list[Script]) -> list[Racer]:
    async def start_race(http: httpx.AsyncClient, script: Script) -> list[Racer]:
        match_id = (await _post(http, "/games/race/create", numPlayers=2))["matchID"]
        rivals: list[Racer] = []
        for seat in range(2):
            joined = await _post(http, f"/games/race/{match_id}/join", playerID=str(seat), playerName="Racer")
            rivals.append(_BoardgameRacer(match_id, script, seat, joined["playerCredentials"]))
        for racer in rivals:
            await racer.connect(url, "/socket.io/?EIO=4&transport=websocket")
        return rivals

    return await _seat(url, count, scripts, start_race)


async def _post(http: httpx.AsyncClient, path: str, **body: object) -> Any:
    return (await http.post(path, json=body)).raise_for_status().json()


async def _seat(
    url: str,
    count: int,
    scripts: list[Script],
    start_race: Callable[[httpx.AsyncClient, Script], Awaitable[list[Racer]]],
) -> list[Racer]:
    racers: list[Racer] = []
    races = iter(range(count // 2))

    async def start_races(http: httpx.AsyncClient) -> None:
        for number in races:
            rivals = await start_race(http, scripts[number % len(scripts)])
            await asyncio.wait_for(asyncio.gather(*(racer.has_started.wait() for racer in rivals)), 30)
            racers.extend(rivals)

    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=30) as http:
        await asyncio.gather(*(start_races(http) for _ in range(AT_ONCE)))
    return racers

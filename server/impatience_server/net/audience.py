"""Sending the same messages to many sockets without holding up the races."""

import asyncio
from collections.abc import Sequence
from typing import Final

from impatience_protocol.codec import Encoding
from impatience_protocol.messages import Message

from ..base.background import Background
from .conversation import Channel
from .frames import framed

_WRITES_A_TURN: Final = 20
_BETWEEN_TURNS_S: Final = 0.001


class Audience:
    """Each channel gets every message said after it joined, once and in order. A message is encoded once for all."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._next_for: dict[Channel, int] = {}
        self._said = 0
        self._unsent: list[Message] = []
        self._is_sending = False

    def __len__(self) -> int:
        return len(self._next_for)

    def join(self, channel: Channel) -> None:
        self._next_for[channel] = self._said

    def leave(self, channel: Channel) -> None:
        self._next_for.pop(channel, None)

    def say(self, *messages: Message) -> None:
        if not (messages and self._next_for):
            return
        self._said += len(messages)
        self._unsent += messages
        if not self._is_sending:
            self._is_sending = True
            self._background.start(self._keep_sending())

    async def _keep_sending(self) -> None:
        """Sends in rounds.

        Messages that come during one round share a write in the next, so a busy race stays cheap.
        """
        while self._unsent:
            messages, self._unsent = self._unsent, []
            await self._send_round(messages, self._said)
        self._is_sending = False

    async def _send_round(self, messages: Sequence[Message], end: int) -> None:
        encoded: dict[tuple[Encoding, int], bytes] = {}
        for count, channel in enumerate(list(self._next_for), start=1):
            if (missed := end - self._next_for.get(channel, end)) > 0:
                if (channel.encoding, missed) not in encoded:
                    encoded[channel.encoding, missed] = framed(channel.encoding, *messages[-missed:])
                self._next_for[channel] = end
                channel.send_framed(encoded[channel.encoding, missed])
            if count % _WRITES_A_TURN == 0:
                await asyncio.sleep(_BETWEEN_TURNS_S)

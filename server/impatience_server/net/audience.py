"""Sending the same messages to many sockets without holding up the races."""

import asyncio
import time
from collections.abc import Sequence
from typing import Final

from impatience_protocol.codec import Encoding
from impatience_protocol.messages import Message, Update

from ..base.background import Background
from .conversation import Channel
from .frames import framed

_WRITES_A_TURN: Final = 20
_BETWEEN_TURNS_S: Final = 0.001
_GATHERED_S: Final = 2


class Audience:
    """Each channel gets every message said after it joined, once and in order. A message is encoded once for all.

    A write costs far more than a message. So those who follow as a topic get theirs gathered, in an update every 2 s.
    """

    def __init__(self, background: Background, topic: str | None = None) -> None:
        self._background = background
        self._topic = topic
        self._next_for: dict[Channel, int] = {}
        self._said = 0
        self._unsent: list[Message] = []
        self._is_sending = False

    def __len__(self) -> int:
        return len(self._next_for)

    def join(self, channel: Channel, greeting: Message) -> None:
        self._next_for[channel] = self._said
        channel.send(*self._packed([greeting], anew=True))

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
            began = time.monotonic()
            await self._send_round(messages, self._said)
            if self._topic:
                await asyncio.sleep(began + _GATHERED_S - time.monotonic())
        self._is_sending = False

    async def _send_round(self, messages: Sequence[Message], end: int) -> None:
        encoded: dict[tuple[Encoding, int], bytes] = {}
        for count, channel in enumerate(list(self._next_for), start=1):
            if (missed := end - self._next_for.get(channel, end)) > 0:
                if (channel.encoding, missed) not in encoded:
                    encoded[channel.encoding, missed] = framed(channel.encoding, *self._packed(messages[-missed:]))
                self._next_for[channel] = end
                channel.send_framed(encoded[channel.encoding, missed])
            if count % _WRITES_A_TURN == 0:
                await asyncio.sleep(_BETWEEN_TURNS_S)

    def _packed(self, messages: Sequence[Message], anew: bool = False) -> Sequence[Message]:
        return [Update(fields={"messages": messages}, anew=anew, topic=self._topic)] if self._topic else messages

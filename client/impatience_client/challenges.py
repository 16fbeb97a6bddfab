"""Challenges over the lobby's socket, kept right across lost connections."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Final

from impatience_protocol.codec import Reader
from impatience_protocol.ladder import Me
from impatience_protocol.messages import ChallengeNews
from impatience_protocol.people import Challenge, Challenges, ChallengeStatus, NewChallenge

from .errors import ClientError, Refused
from .server import Conversation, Server, in_path

_NEWS: Final[Reader[ChallengeNews]] = Reader(ChallengeNews)
_WITHDRAW_WITHIN_S: Final = 2


async def challenge_and_wait(server: Server, wanted: NewChallenge) -> str:
    """Returns the race's id."""
    # The rival may have the challenge before its id has come back, so a cancellation must let that request finish.
    sending = asyncio.create_task(server.request("POST", "/api/challenges", Challenge, wanted, may_repeat=True))

    async def wait_for_end(lobby: Conversation) -> Challenge:
        recent = await server.request("GET", "/api/challenges", Challenges)
        # After a long outage it is too old to be news.
        if not (challenge := next((each for each in recent.challenges if each.id == sent.id), None)):
            raise Refused("challenge_over", "the challenge ended while the server couldn't be reached")
        while challenge.id != sent.id or challenge.status is ChallengeStatus.OPEN:
            challenge = (await lobby.receive(_NEWS)).challenge
        return challenge

    try:
        sent = await asyncio.shield(sending)
        ended = sent if sent.race else await server.converse("/ws/lobby", wait_for_end)
    except asyncio.CancelledError:
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(_WITHDRAW_WITHIN_S):
                await server.request("DELETE", f"/api/challenges/{in_path((await sending).id)}", dict)
        raise
    if ended.race is None:
        raise Refused("challenge_over", f"the challenge wasn't accepted: its status is {ended.status}")
    return ended.race


async def incoming_challenges(server: Server) -> AsyncGenerator[Challenge]:
    """Each is given once. The socket stays open meanwhile, so the player is online."""
    me = (await server.request("GET", "/api/me", Me)).player
    heard: asyncio.Queue[Challenge | Exception] = asyncio.Queue()
    still_open: set[str] = set()

    async def listen(lobby: Conversation) -> None:
        while True:
            challenge = (await lobby.receive(_NEWS)).challenge
            if challenge.status is not ChallengeStatus.OPEN:
                still_open.discard(challenge.id)
            elif challenge.recipient.id == me.id and challenge.id not in still_open:
                still_open.add(challenge.id)
                heard.put_nowait(challenge)

    async def keep_listening() -> None:
        try:
            await server.converse("/ws/lobby", listen)
        except Exception as error:
            heard.put_nowait(error)

    listening = asyncio.create_task(keep_listening())
    try:
        while not isinstance(news := await heard.get(), Exception):
            if news.id in still_open:
                yield news
        raise news
    finally:
        listening.cancel()
        await asyncio.wait([listening])

"""HTTP requests that outlast an outage."""

import asyncio
from contextlib import suppress
from typing import Any, Final, Self

import httpx

from impatience_engine import Replay, read_replay

_TRY_AGAIN: Final = (429, 503)
_PATIENCE_S: Final = 120


class Api:
    def __init__(self, url: str) -> None:
        self.url = url
        self._http = httpx.AsyncClient(base_url=url, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def get(self, path: str) -> bytes:
        return (await self._request("GET", path)).content

    async def post(self, path: str, token: str = "", **body: object) -> dict[str, Any]:
        """Repeats the request until it is answered, so it may take effect twice."""
        answer: dict[str, Any] = (await self._request("POST", path, token, body)).json()
        return answer

    async def replay(self, race_id: str) -> Replay:
        return read_replay(await self.get(f"/api/races/{race_id}/replay"))

    async def _request(self, method: str, path: str, token: str = "", body: object = None) -> httpx.Response:
        # An empty cookie keeps one guest's from being sent for the next.
        headers = {"cookie": ""} | ({"authorization": f"Bearer {token}"} if token else {})
        async with asyncio.timeout(_PATIENCE_S):
            while True:
                with suppress(httpx.TransportError):
                    response = await self._http.request(method, path, json=body, headers=headers, timeout=30)
                    if response.status_code not in _TRY_AGAIN:
                        return response.raise_for_status()
                await asyncio.sleep(0.5)

"""The `Idempotency-Key` header, with which a client can safely ask for a change again."""

from collections.abc import Awaitable, Callable
from typing import Final

from starlette.requests import Request
from starlette.responses import Response

from ..base.errors import Code, Refusal
from ..base.limits import IDEMPOTENCY_KEY_LENGTHS
from ..repeats.sealing import Answer, Seal
from .api import client_address, node_of

KEY_HEADER: Final = "idempotency-key"


async def respond_once(request: Request, body: bytes, respond: Callable[[], Awaitable[Response]]) -> Response:
    headers = request.headers
    if len(key := headers[KEY_HEADER]) not in IDEMPOTENCY_KEY_LENGTHS:
        least, most = IDEMPOTENCY_KEY_LENGTHS[0], IDEMPOTENCY_KEY_LENGTHS[-1]
        advice = f"expected Idempotency-Key to be {least} to {most} random characters, such as a UUID"
        raise Refusal(Code.MALFORMED, advice, limit=least if len(key) < least else most)
    # The cookie is left out, since the half of a reply that did arrive may have changed it.
    sender = (headers.get("authorization", ""), headers.get("origin", ""))
    seal = Seal(key, *sender, request.method, request.scope["raw_path"], request.scope["query_string"], body)

    async def work() -> Answer:
        made = await respond()
        return Answer(made.status_code, made.raw_headers, bytes(made.body))

    answer = await node_of(request).answers.once(seal, client_address(request), work)
    response = Response(answer.body, answer.status)
    response.raw_headers = answer.headers
    return response

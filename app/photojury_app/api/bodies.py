"""Request bodies, read only after the token is checked, and only up to the limit."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from photojury_app.api.problems import RETRY_SOON
from photojury_producer.events import MAX_BODY_BYTES, TooLarge

MOST_AT_ONCE = 32


async def _body(request: Request) -> AsyncIterator[bytes]:
    too_large = TooLarge(f"The body is over the limit of {MAX_BODY_BYTES:,} bytes. Split it up.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    state = request.app.state
    if state.bodies_in_hand >= MOST_AT_ONCE:
        detail = f"Over the limit of {MOST_AT_ONCE} requests at once. Send larger batches."
        raise HTTPException(429, detail, RETRY_SOON)
    state.bodies_in_hand += 1
    try:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
        yield bytes(body)
    finally:
        state.bodies_in_hand -= 1


Body = Annotated[bytes, Depends(_body)]


def documented(schema: dict[str, Any], *media_types: str) -> dict[str, Any]:
    """For a route's `openapi_extra`."""
    content = {kind: {"schema": schema} for kind in ("application/json", *media_types)}
    return {"requestBody": {"required": True, "content": content}}

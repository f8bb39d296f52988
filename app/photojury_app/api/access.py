"""What a route depends on: the service, and a token that allows the call."""

import base64
import binascii
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from photojury_workers import credentials
from photojury_workers.credentials import Scope
from photojury_workers.service import Service

_bearer = HTTPBearer(auto_error=False, description="PHOTOJURY_TOKEN, or one of `photojury tokens`.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def scope_of(request: Request, token: str) -> Scope | None:
    if credentials.same(token, request.app.state.token):
        return "all"

    def look_up() -> Scope | None:
        with request.app.state.service.database.reading() as connection:
            return credentials.scope_of(connection, token)

    return await run_in_threadpool(look_up)


def needs(scope: Scope, *, or_basic: bool = False) -> Any:
    """`or_basic` also takes the token as a Basic password, which is all that SNS can send."""

    async def check(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> None:
        token = bearer.credentials if bearer else _password(request) if or_basic else None
        granted = await scope_of(request, token) if token else None
        if granted is None:
            challenge = {"WWW-Authenticate": f'{"Basic" if or_basic else "Bearer"} realm="api"'}
            raise HTTPException(401, "Send a valid token: Authorization: Bearer TOKEN.", challenge)
        if granted not in (scope, "all"):
            raise HTTPException(403, f"This token may only {granted}. The call needs {scope!r}.")

    return Depends(check)


def _password(request: Request) -> str | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        pair = base64.b64decode(encoded).decode() if scheme.lower() == "basic" else ""
    except (binascii.Error, ValueError):
        return None
    return pair.partition(":")[2]

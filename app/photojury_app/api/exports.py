"""A list as JSON or CSV, with an ETag."""

import hashlib
from typing import Any

from fastapi import Request, Response

from photojury.spreadsheets import csv_lines
from photojury_producer.answers import EliminationList, FrontPage, ListedPhoto

_COLUMNS = [
    "id",
    "owner",
    *(name for name in ListedPhoto.model_fields if name not in ("id", "owner")),
]

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {"text/csv": {"schema": {"type": "string"}}},
        "headers": {"ETag": {"schema": {"type": "string"}}},
    },
    304: {"description": "The list is as `If-None-Match` has it."},
}


def list_response(request: Request, listing: FrontPage | EliminationList, form: str) -> Response:
    """The tag is of the body, since a withdrawn photo changes a list and not its version."""
    headers = {"Cache-Control": "private, no-cache"}
    if form == "csv":
        rows = ([getattr(photo, name) for name in _COLUMNS] for photo in listing.photos)
        # The mark makes Excel read it as UTF-8.
        body, media_type = "".join(csv_lines(_COLUMNS, rows)).encode("utf-8-sig"), "text/csv"
        headers["Content-Disposition"] = f'attachment; filename="list-{listing.version}.csv"'
    else:
        body, media_type = listing.model_dump_json().encode(), "application/json"
    headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    known = request.headers.get("if-none-match", "").replace("W/", "").replace(" ", "").split(",")
    if headers["ETag"] in known or "*" in known:
        return Response(status_code=304, headers=headers)
    return Response(body, media_type=media_type, headers=headers)

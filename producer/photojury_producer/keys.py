"""Which objects in a bucket are photos, and whose. Notifications and backfills share the rule."""

import json
import re
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, field_validator

from photojury_producer.events import PhotoUploaded, checked

# Hidden files, sidecars, documents and videos. Many photos in buckets have no extension at all.
_NEVER_PHOTOS = re.compile(
    r"(^|/)\.|(/|\.(aae|csv|db|html?|ini|jsonl?|log|md|mov|mp4|pdf|txt|webm|xml|xmp|zip))\Z",
    re.IGNORECASE,
)


class Named(NamedTuple):
    photo: str
    owner: str
    album: str | None


def object_uri(bucket: str, key: str) -> str:
    return f"s3://{bucket}/{quote(key)}"


def named_by_path(path: str, top_owner: str) -> Named:
    """Read `owner/album/file`. A file at the top belongs to `top_owner`."""
    *folders, _ = path.split("/")
    owner, *album = [folder for folder in folders if folder] or [top_owner]
    return Named(path, owner, "/".join(album) or None)


class KeyMapping(BaseModel):
    """How an object's key becomes a photo."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    include: tuple[str, ...] = ("*",)
    """A key must match one of these globs. `*` crosses slashes, and letter case is ignored."""
    exclude: tuple[str, ...] = ()
    """And none of these. Hidden files, sidecars, documents and videos are always left out."""
    pattern: re.Pattern[str] | None = None
    """A regular expression for the whole key, with the groups `owner`, `photo` and `album`.

    Only `owner` is needed. Without a pattern, the key is the id and its first folder the owner.
    """
    public: bool = False
    """The visibility of a photo that is first heard of this way."""

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _listed(cls, globs: object) -> object:
        """A variable gives its globs as one text: with commas between them, or in JSON."""
        if not isinstance(globs, str):
            return globs
        return json.loads(globs) if globs.startswith('["') else re.split(r"\s*,\s*", globs.strip())

    @field_validator("pattern")
    @classmethod
    def _names_an_owner(cls, pattern: re.Pattern[str] | None) -> re.Pattern[str] | None:
        if pattern and not {"owner"} <= pattern.groupindex.keys() <= set(Named._fields):
            raise ValueError(
                "needs a group named owner, and may have photo and album, "
                r"as in uploads/(?P<owner>[^/]+)/(?P<photo>\d+)\.jpg"
            )
        return pattern

    def name(self, bucket: str, key: str) -> Named | None:
        """None for an object that is no photo."""
        wanted = _matches(key, self.include) and not _matches(key, self.exclude)
        if not wanted or _NEVER_PHOTOS.search(key):
            return None
        if self.pattern is None:
            return named_by_path(key, bucket)
        if not (match := self.pattern.fullmatch(key)):
            return None
        parts = match.groupdict()
        return Named(
            parts.get("photo") or key, parts["owner"] or bucket, parts.get("album") or None
        )


def upload_of(named: Named, **fields: Any) -> PhotoUploaded:
    """What is unknown is left out, so that it does not clear what the site has said."""
    data = named._asdict() | fields
    return checked(PhotoUploaded, {k: value for k, value in data.items() if value is not None})


def etag_revision(etag: str | None) -> str | None:
    """Listings quote an ETag, and notifications do not."""
    return (etag or "").strip('"') or None


def _matches(key: str, globs: tuple[str, ...]) -> bool:
    return any(fnmatchcase(key.lower(), glob.lower()) for glob in globs)

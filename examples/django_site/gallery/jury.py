"""All that this site says to PhotoJury, and all that it hears back."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

import photojury_producer as photojury
from gallery.models import Photo, PublishedList, Vote
from photojury_producer import webhooks
from photojury_producer.answers import FrontPage
from photojury_producer.events import Payload

SOURCE = "example-site"


@cache
def producer() -> photojury.Producer:
    transport = (
        photojury.Stream(settings.STREAM)
        if settings.STREAM
        else photojury.Client(settings.PHOTOJURY_URL, settings.PHOTOJURY_TOKEN)
    )
    return photojury.Producer(transport, source=SOURCE, unsent=settings.DATA / "unsent.jsonl")


def tell(data: Payload) -> None:
    """Only after the commit: PhotoJury must not hear of a change that is rolled back."""
    transaction.on_commit(lambda: producer().send(data))


def uploaded(photo: Photo, backfill: bool = False) -> photojury.PhotoUploaded:
    if settings.BUCKET:
        uri = f"s3://{settings.BUCKET}/{quote(photo.image.name)}"
    else:
        uri = Path(photo.image.path).as_uri()
    return photojury.PhotoUploaded(
        photo=str(photo.pk),
        owner=str(photo.owner_id),
        uri=uri,
        revision=photo.image.name,  # each file gets a new name, and is never rewritten
        public=photo.public,
        protected=photo.kept,
        bytes=photo.bytes,
        uploaded_at=photo.uploaded_at,
        backfill=backfill,
    )


def rated(vote: Vote) -> photojury.PhotoRated:
    return photojury.PhotoRated(
        photo=str(vote.photo_id), rater=str(vote.voter_id), rating=vote.stars
    )


def quota(user: User) -> photojury.QuotaSet:
    return photojury.QuotaSet(owner=str(user.pk), bytes=settings.QUOTA_BYTES)


@receiver(post_save, sender=Photo)
def photo_saved(instance: Photo, created: bool, **_: Any) -> None:
    if created:
        tell(uploaded(instance))
    else:
        changes = {"public": instance.public, "protected": instance.kept}
        tell(photojury.PhotoUpdated(photo=str(instance.pk), **changes))


@receiver(post_delete, sender=Photo)
def photo_deleted(instance: Photo, **_: Any) -> None:
    tell(photojury.PhotoDeleted(photo=str(instance.pk)))


@receiver(post_save, sender=Vote)
def vote_saved(instance: Vote, **_: Any) -> None:
    tell(rated(instance))


@receiver(post_save, sender=User)
def user_saved(instance: User, created: bool, **_: Any) -> None:
    if created:
        tell(quota(instance))


@receiver(post_delete, sender=User)
def user_deleted(instance: User, **_: Any) -> None:
    PublishedList.objects.filter(name=f"owner:{instance.pk}").delete()
    tell(photojury.UserDeleted(user=str(instance.pk)))


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    try:
        message = webhooks.receive(settings.PHOTOJURY_WEBHOOK_SECRET, request.headers, request.body)
    except photojury.InvalidWebhook as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain")
    new = message.data
    name = f"feed:{new.feed}" if isinstance(new, FrontPage) else f"owner:{new.owner}"
    PublishedList.objects.get_or_create(name=name)
    # A delivery can come twice, and must not undo a newer one.
    PublishedList.objects.filter(name=name, version__lte=new.version).update(
        version=new.version, content=new.model_dump(mode="json")
    )
    return HttpResponse(status=204)


def listed(name: str, allowed: QuerySet[Photo]) -> list[tuple[Photo, dict[str, Any]]]:
    """A list's photos with their entries. The site's own records have the last word."""
    published = PublishedList.objects.filter(name=name).first()
    entries = published.content.get("photos", []) if published else []
    ours = [entry for entry in entries if entry["id"].isdecimal()]
    photos = allowed.select_related("owner").in_bulk([int(entry["id"]) for entry in ours])
    return [(photos[int(entry["id"])], entry) for entry in ours if int(entry["id"]) in photos]

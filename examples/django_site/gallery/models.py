import uuid
from pathlib import PurePath

from django.conf import settings
from django.db import models

STARS = range(1, 8)


def stored_name(photo: "Photo", name: str) -> str:
    return f"{photo.owner_id}/{uuid.uuid4().hex}{PurePath(name).suffix.lower()}"


class Photo(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="photos")
    title = models.CharField(max_length=100, blank=True)
    image = models.ImageField(upload_to=stored_name)
    bytes = models.PositiveBigIntegerField()
    public = models.BooleanField("Show it to everyone", default=False)
    kept = models.BooleanField(default=False)
    uploaded_at = models.DateTimeField(auto_now_add=True)


class Vote(models.Model):
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="votes")
    voter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="votes")
    stars = models.PositiveSmallIntegerField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["photo", "voter"], name="one_vote_each"),)


class PublishedList(models.Model):
    """The newest list from PhotoJury under each name, so that pages never wait for it."""

    name = models.CharField(max_length=1100, primary_key=True)
    version = models.PositiveBigIntegerField(default=0)
    content = models.JSONField(default=dict)

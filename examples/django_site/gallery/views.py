from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import UserCreationForm
from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, QuerySet, Subquery, Sum
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from gallery import jury
from gallery.models import STARS, Photo, Vote


class UploadForm(forms.ModelForm):
    class Meta:
        model = Photo
        fields = ("image", "title", "public")


def front_page(request: HttpRequest) -> HttpResponse:
    picks = jury.listed("feed:main", Photo.objects.filter(public=True))
    return render(request, "gallery/front_page.html", {"picks": picks})


def recent(request: HttpRequest) -> HttpResponse:
    my_vote = Vote.objects.filter(photo=OuterRef("pk"), voter=request.user.pk).values("stars")
    photos = _visible(request).select_related("owner").annotate(my_stars=Subquery(my_vote))
    page = Paginator(photos.order_by("-pk"), 24).get_page(request.GET.get("page"))
    return render(request, "gallery/recent.html", {"page": page, "stars": STARS})


def image(request: HttpRequest, pk: int) -> FileResponse:
    photo = get_object_or_404(_visible(request), pk=pk)
    return FileResponse(photo.image.open(), headers={"Cache-Control": "private, max-age=600"})


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        form.instance.owner, form.instance.bytes = request.user, form.cleaned_data["image"].size
        return _back_to(request, form.save())
    return render(request, "gallery/form.html", {"form": form, "action": "Upload a photo"})


@login_required
@require_POST
def vote(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.exclude(owner=request.user), pk=pk, public=True)
    if (stars := request.POST.get("stars")) not in map(str, STARS):
        return HttpResponseBadRequest("Give 1 to 7 stars.")
    Vote.objects.update_or_create(photo=photo, voter=request.user, defaults={"stars": int(stars)})
    return _back_to(request, photo)


@login_required
@require_POST
def visibility(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(request.user.photos, pk=pk)
    photo.public = request.POST.get("public") == "yes"
    photo.save()
    return _back_to(request, photo)


@login_required
def space(request: HttpRequest) -> HttpResponse:
    """PhotoJury only suggests. A photo goes when its owner ticks it."""
    suggested = jury.listed(f"owner:{request.user.pk}", request.user.photos.filter(kept=False))
    if request.method == "POST":
        for photo, _ in suggested:
            if request.POST.get("keep") == str(photo.pk):
                photo.kept = True
                photo.save()
            elif "delete" in request.POST and str(photo.pk) in request.POST.getlist("ticked"):
                photo.delete()
                photo.image.delete(save=False)
        return redirect("space")
    used = request.user.photos.aggregate(used=Sum("bytes", default=0))["used"]
    over = max(0, used - settings.QUOTA_BYTES)
    context = {"suggested": suggested, "used": used, "over": over, "quota": settings.QUOTA_BYTES}
    return render(request, "gallery/space.html", context)


def join(request: HttpRequest) -> HttpResponse:
    form = UserCreationForm(request.POST or None)
    if form.is_valid():
        login(request, form.save())
        return redirect("recent")
    return render(request, "gallery/form.html", {"form": form, "action": "Join"})


def _visible(request: HttpRequest) -> QuerySet[Photo]:
    return Photo.objects.filter(Q(public=True) | Q(owner=request.user.pk))


def _back_to(request: HttpRequest, photo: Photo) -> HttpResponse:
    page = reverse("recent", query={"page": request.GET.get("page", 1)})
    return redirect(f"{page}#photo-{photo.pk}")

"""Settings for running the example on one's own machine. README.md lists the variables."""

import os
from pathlib import Path

from django.core.management.utils import get_random_secret_key

DATA = Path(os.environ.get("SITE_DATA") or Path(__file__).parents[1] / "var").absolute()
MEDIA_ROOT = DATA / "photos"
MEDIA_ROOT.mkdir(parents=True, exist_ok=True)

PHOTOJURY_URL = os.environ.get("PHOTOJURY_URL", "http://127.0.0.1:8750")
PHOTOJURY_TOKEN = os.environ.get("PHOTOJURY_TOKEN", "")
PHOTOJURY_WEBHOOK_SECRET = os.environ.get("PHOTOJURY_WEBHOOK_SECRET", "")
STREAM = os.environ.get("SITE_STREAM")
BUCKET = os.environ.get("SITE_BUCKET")
QUOTA_BYTES = int(os.environ.get("SITE_QUOTA_BYTES", 20_000_000))

STORAGES = {
    "default": (
        {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": BUCKET}}
        if BUCKET
        else {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "site.db",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DEBUG = True
TIME_ZONE = "UTC"
SECRET_KEY = os.environ.get("SITE_SECRET_KEY") or get_random_secret_key()
ROOT_URLCONF = "config.urls"
STATIC_URL = "static/"
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "login", "recent", "front_page"

INSTALLED_APPS = [
    "gallery",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ]
        },
    }
]

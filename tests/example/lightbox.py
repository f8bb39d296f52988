"""The example site as a process, and its members as people with a browser's cookies."""

import contextlib
import re
import subprocess
import sys

import httpx

from tests.support.running import Running
from tests.support.servers import CHECKOUT, free_port, wait_until

MANAGE = CHECKOUT / "examples" / "django_site" / "manage.py"
SECRET = "whsec_" + "c2VjcmV0" * 5


class Lightbox(Running):
    """The service's processes and the site's, set up to speak to each other."""

    def __init__(self, folder, environment, **settings):
        self.site_port = free_port()
        self.site_url = f"http://127.0.0.1:{self.site_port}"
        super().__init__(
            folder,
            environment | {"SITE_DATA": str(folder / "site")},
            webhook=f"{self.site_url}/hooks/photojury",
            webhook_secret=SECRET,
            scale="1-7",
            sweep_every="2s",
            elimination__grace="0s",
            **settings,
        )
        self.environment["PHOTOJURY_URL"] = self.url

    def manage(self, *arguments):
        command = [sys.executable, MANAGE, *arguments]
        return subprocess.check_output(command, env=self.environment, text=True)

    def start_site(self):
        self.manage("migrate")
        self.start(
            MANAGE, "runserver", "--noreload", self.site_port, name="site", program=sys.executable
        )

        def answers():
            with contextlib.suppress(httpx.TransportError):
                return httpx.get(self.site_url, trust_env=False).is_success

        wait_until(answers, 60, "the site")

    def reconciles(self):
        export = self.folder / "export.jsonl"
        export.write_text(self.manage("export_events"))
        return self.command("send", export, "--reconcile")

    def await_photos(self, count, seconds):
        wait_until(lambda: self.status()["photos"]["ready"] == count, seconds, "the extraction")


class Visitor(httpx.Client):
    def __init__(self, lightbox, name=None):
        super().__init__(base_url=lightbox.site_url, timeout=60, trust_env=False)
        if name:
            self.get("/join/")
            self.submit("/join/", username=name, password1="tripod-42", password2="tripod-42")

    def submit(self, path, files=None, expect=302, **fields):
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        answer = self.post(path, data=fields, files=files)
        assert answer.status_code == expect, answer.text[:2000]
        return answer

    def upload(self, path, public=True, title=None):
        """The new photo's id."""
        files = {"image": (path.name, path.read_bytes())}
        fields = {"title": title or path.stem} | ({"public": "on"} if public else {})
        return self.submit("/upload/", files, **fields).headers["Location"].split("#photo-")[1]

    def sees(self, path):
        """The ids of the photos on a page."""
        return re.findall(r'id="photo-(\d+)"', self.get(path).raise_for_status().text)

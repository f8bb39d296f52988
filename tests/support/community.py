"""Simulated photos and events, and the service in one process with no broker."""

import itertools
from datetime import UTC, datetime, timedelta

import numpy as np
from PIL import Image

from photojury_workers import startup, timetable
from photojury_workers.intake import batches
from photojury_workers.jobs import extraction, registry
from photojury_workers.settings import load_settings

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
_numbers = itertools.count(1)


def event(kind, time=None, id=None, source="tests", **data):
    """Unless it is given a time, each is a second later than the last, and years old."""
    number = next(_numbers)
    time = LONG_AGO + timedelta(seconds=number) if time is None else time
    return {
        "specversion": "1.0",
        "id": id or f"event-{number}",
        "source": source,
        "type": kind,
        "time": time.isoformat(),
        "data": data,
    }


def picture(seed, brightness=0.5, size=(96, 72)):
    """Coloured blotches that no other seed has."""
    random = np.random.default_rng(seed)
    blotches = (random.random((6, 8, 3)) * 0.5 + 0.5) * brightness * 255
    return Image.fromarray(blotches.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)


class Community:
    """A site whose raters like bright photos. `settle` does what the workers would."""

    def __init__(self, folder, **settings):
        self.photos = folder / "photos"
        self.photos.mkdir(parents=True, exist_ok=True)
        self._flags = {"data": folder / "data", "engine": "paper", "scale": "1-7"}
        self._flags["roots"] = [str(self.photos)]
        self.service = None
        self.restart(**settings)

    def restart(self, **settings):
        self.close()
        self._flags |= settings
        self.service = startup.start(load_settings(**self._flags))
        self.prompts = []
        self.service.prompt = lambda *jobs: self.prompts.extend(jobs)

    def close(self):
        if self.service:
            self.service.database.close()

    def send(self, *events):
        assert batches.accept(self.service, events).rejected == []

    def uploaded(self, photo, image, owner="ann", public=True, **more):
        """Saves the image, and gives the event that tells of it."""
        path = self.photos / f"{next(_numbers)}.png"
        image.save(path)
        return event(
            "photo.uploaded", photo=photo, owner=owner, uri=path.as_uri(), public=public, **more
        )

    def populate(self, count=60, owners=("ann", "bob", "cy")):
        """`p0` is the darkest and worst, and the owners take turns."""
        for number in range(count):
            merit = number / (count - 1)
            image = picture(number, 0.15 + 0.85 * merit)
            self.send(
                self.uploaded(f"p{number}", image, owners[number % len(owners)], bytes=1000),
                *(
                    event("photo.rated", photo=f"p{number}", rater=rater, rating=1 + 6 * merit)
                    for rater in ("r1", "r2", "r3")
                ),
            )
        return self.settle()

    def run(self, job):
        return registry.run(self.service, job)

    def settle(self):
        """Run whatever is due until nothing is. Gives each job's last outcome."""
        outcomes = {}
        for _ in range(50):
            extracted = extraction.extract(self.service)
            with self.service.database.reading() as connection:
                due = list(timetable.due(connection, self.service.settings))
            if not (due or extracted):
                return outcomes
            for name in due:
                outcomes[name] = self.run(name) or outcomes.get(name)
                assert not (outcomes[name] or "").startswith("It failed"), name
        raise AssertionError(f"{due} never came to rest.")

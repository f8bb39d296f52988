"""The roles as separate processes, with a plain Celery worker and plain XADD."""

import json

import redis

from photojury_producer import streams
from tests.support.community import event, picture
from tests.support.running import PHOTOJURY, Running
from tests.support.servers import wait_until


def test_a_plain_celery_worker_extracts_what_the_stream_brings(tmp_path, redis_url, postgres_url):
    picture(1).save(tmp_path / "a.png")
    upload = event(
        "photo.uploaded", photo="a", owner="ann", uri=(tmp_path / "a.png").as_uri(), public=True
    )
    with Running(tmp_path, redis=redis_url, database=postgres_url, roots=tmp_path) as service:
        assert "is at format" in service.command("migrate").stdout
        assert "Did you mean 'extract'" in service.command("worker", "--queues", "extrct").stderr
        service.start("api")
        service.start("intake")
        celery = ("-A", "photojury_workers.tasks", "worker", "--concurrency=1")
        service.start(*celery, name="celery", program=PHOTOJURY.with_name("celery"))
        service.await_api()
        with redis.Redis.from_url(redis_url) as client:
            client.xadd(streams.EVENTS, {"event": json.dumps(upload)})
        wait_until(lambda: service.status()["photos"]["ready"], 60, "the photo")
        assert (service.stop("intake"), service.stop("celery")) == (0, 0)

    lines = service.log("celery").read_text().splitlines()
    assert "a" in [json.loads(line).get("photo") for line in lines if line.startswith("{")]

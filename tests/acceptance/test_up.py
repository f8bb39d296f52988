"""`photojury up`, as real processes: embedded, and on Redis with PostgreSQL."""

import csv
import json
import shutil
import signal

import httpx
import psutil
import pytest
import redis

from photojury_producer import streams
from tests.support.community import event, picture
from tests.support.data import shared
from tests.support.running import Running
from tests.support.servers import is_alive, wait_until


@pytest.fixture(params=["embedded", "servers"])
def servers(request):
    if request.param == "embedded":
        return {}
    urls = {"redis": "redis_url", "database": "postgres_url"}
    return {setting: request.getfixturevalue(fixture) for setting, fixture in urls.items()}


def test_the_papers_system_runs_end_to_end_on_oasis(tmp_path, servers):
    oasis, second_root = shared("oasis"), tmp_path / "more"
    second_root.mkdir()
    flags = [word for setting, url in servers.items() for word in (f"--{setting}", url)]
    with Running(tmp_path, engine=None) as service:
        service.up(
            *(oasis / "photos", "--ratings", oasis / "votes.csv", "--engine", "paper"),
            *("--quota", "50MB", "--root", second_root, *flags),
        )
        listed = wait_until(lambda: service.get("/v1/owners/photos/elimination"), 300, "a list")
        page, status = service.get("/v1/front-page"), service.status()
        assert status["photos"] == {"pending": 0, "ready": 784, "failed": 0}
        assert (status["votes"], status["model"]["photos"]) == (149_092, 784)

        with (oasis / "ratings.csv").open() as file:
            means = {row["photo"]: float(row["mean"]) for row in csv.DictReader(file)}

        def consensus(photos):
            return sum(means[photo["id"]] for photo in photos) / len(photos)

        assert len(page["photos"]) == 20
        assert consensus(page["photos"]) > sum(means.values()) / 784 > consensus(listed["photos"])
        stored = sum(file.stat().st_size for file in (oasis / "photos").iterdir())
        assert listed["bytes_over"] == stored - 50_000_000
        assert listed["bytes_freed"] + listed["bytes_still_over"] >= listed["bytes_over"]

        picture(1).save(second_root / "new.png")
        uri = (second_root / "new.png").as_uri()
        service.send(
            event("photo.rated", photo="new", rater="bob", rating=7),
            event("photo.uploaded", photo="new", owner="ann", uri=uri, public=True),
            event("photo.rated", photo="Acorns 1.jpg", rater="bob", rating=1),
        )
        wait_until(lambda: service.get("/v1/photos/new")["score"], 60, "the new photo's score")
        service.run_job("retrain")
        wait_until(lambda: service.status()["model"]["photos"] == 785, 120, "the next model")
        assert service.status()["model"]["votes"] == 149_094

        if servers:
            with redis.Redis.from_url(servers["redis"]) as client:
                sent = [json.loads(each[b"message"]) for _, each in client.xrange(streams.LISTS)]
            assert {page["version"], listed["version"]} <= {m["data"]["version"] for m in sent}
            flower = f"http://127.0.0.1:{service.settings['flower_port']}"
            password = (tmp_path / "data" / "flower-password").read_text().strip()
            assert httpx.get(flower).status_code == 401
            assert httpx.get(flower, auth=("photojury", password)).status_code == 200

        family = psutil.Process(service.processes["up"].pid).children(recursive=True)
        listening = [c for each in family for c in each.net_connections() if c.status == "LISTEN"]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        assert service.stop("up", signal.SIGINT) == 0
        assert [process for process in family if is_alive(process)] == []
        output = service.log("up").read_text()
        assert f"{service.url}/v1/owners/photos/elimination" in output
        assert "Traceback" not in output


@pytest.fixture
def folder(tmp_path):
    """Twenty photos with ratings, and a broken one."""
    (tmp_path / "photos" / "ann").mkdir(parents=True)
    rows = ["photo,mean,count", "ann/0.png,99,1"]
    for number in range(20):
        picture(number, 0.2 + number / 25).save(tmp_path / "photos" / "ann" / f"{number}.png")
        rows.append(f"ann/{number}.png,{1 + number * 0.3},4")
    (tmp_path / "photos" / "ann" / "broken.jpg").write_text("not a picture")
    (tmp_path / "ratings.csv").write_text("\n".join(rows))
    return tmp_path / "photos"


def test_a_second_run_adds_only_what_is_new_and_a_killed_one_leaves_no_process(tmp_path, folder):
    def listing():
        return sorted(folder.rglob("*"))

    arguments = (folder, "--ratings", tmp_path / "ratings.csv", "--scale", "1-7")
    before = listing()
    with Running(tmp_path) as service:
        service.up(*arguments)
        first = wait_until(lambda: service.get("/v1/front-page"), 120, "the first page")
        assert "Another `photojury up`" in service.command("up", "--port", 0).stderr
        assert "ann/broken.jpg" in service.command("status").stdout
        service.send(event("photo.deleted", photo="ann/3.png"))
        family = psutil.Process(service.processes["up"].pid).children(recursive=True)
        service.stop("up", signal.SIGKILL)
        wait_until(lambda: not any(map(is_alive, family)), 10, "the children to end")
        assert listing() == before
        output = service.log("up").read_text()
        assert "line 2" in output
        assert "ann/broken.jpg" in output

        best = first["photos"][0]["id"]
        shutil.move(folder / best, folder / "ann" / "moved.png")
        service.up(*arguments)
        wait_until(lambda: service.get("/v1/photos/ann/moved.png")["score"], 60, "the new photo")
        assert service.status()["photos"] == {"pending": 0, "ready": 19, "failed": 2}
        assert service.get("/v1/photos/ann/3.png") is None
        assert service.get(f"/v1/photos/{best}")["reason"] == "it is no longer in the folder"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere"),
        (["."], "would lie among the photos"),
        (["--quota", "10 parsecs"], "'10 parsecs' is not a size"),
        (["--redis", "redis://127.0.0.1:1"], "Redis cannot be used"),
    ],
)
def test_up_refuses_what_it_cannot_use_in_one_line(tmp_path, arguments, words):
    with Running(tmp_path) as service:
        result = service.command("up", *arguments)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert words in result.stderr

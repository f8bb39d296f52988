"""docker-compose.yml without a Docker engine: validated, then run as local processes."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from contextlib import ExitStack

import httpx
import psycopg
import pytest
import redis

from photojury_producer import streams
from tests.support.community import event, picture
from tests.support.running import PHOTOJURY, TOKEN, Running
from tests.support.servers import CHECKOUT, RedisServer, free_port, program, wait_until

DOCKERFILE = (CHECKOUT / "Dockerfile").read_text()
SECRETS = {
    "POSTGRES_PASSWORD": "for-postgres",
    "REDIS_PASSWORD": "for-redis",
    "PHOTOJURY_TOKEN": TOKEN,
    "PHOTOJURY_FLOWER_PASSWORD": "for-flower",
}


def configure(folder, **variables):
    """What `docker-compose config` makes of the example .env with these lines added."""
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    lines = "".join(f"{name}={value}\n" for name, value in variables.items())
    (folder / ".env").write_text((CHECKOUT / "config" / "compose.env").read_text() + lines)
    command = [program("docker-compose"), "config", "--format=json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


def services_of(folder, **variables):
    done = configure(folder, **SECRETS, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_has_a_default(tmp_path, missing):
    done = configure(tmp_path, **{name: SECRETS[name] for name in SECRETS if name != missing})
    assert done.returncode != 0
    assert missing in done.stderr


def test_the_defaults_are_safe(tmp_path):
    services = services_of(tmp_path)
    ports = {name: each["ports"] for name, each in services.items() if "ports" in each}
    assert ports.keys() == {"api", "flower"}
    assert all(port["host_ip"] == "127.0.0.1" for (port,) in ports.values())
    assert {name for name in services if "healthcheck" not in services[name]} == {"migrate"}
    assert services["api"]["environment"]["PHOTOJURY_ROOTS"] == ""
    mounts = {volume["target"]: volume for volume in services["extract"]["volumes"]}
    assert mounts["/photos"]["read_only"]
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001"]


def test_the_image_is_given_all_that_the_package_is_built_from():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {path.split("/")[0] for path in packages}
    needed |= {"pyproject.toml", "constraints.txt", project["project"]["readme"]}
    needed |= set(project["project"].get("license-files", ()))
    copies = re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE)
    allowed = re.findall(r"^!(.*)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(" ".join(copies).split()) == set(allowed) == needed


class Container(Running):
    """A service's own command and environment. Only addresses and mounted paths are replaced."""

    def __init__(self, folder, service, local):
        super().__init__(folder)
        self.service = service
        image = dict(re.findall(r"^ENV (?!PATH)(\w+)=(.*)", DOCKERFILE, re.MULTILINE))
        local = local | {"/data": str(folder)}
        self.environment = {"PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"} | {
            name: replaced(value, local) for name, value in (image | service["environment"]).items()
        }

    def begin(self):
        name, *arguments = self.service["command"]
        return self.start(*arguments, program=PHOTOJURY.with_name(name))

    def is_healthy(self):
        assert all(process.poll() is None for process in self.processes.values())
        form, name, *arguments = self.service["healthcheck"]["test"]
        assert (form, name) == ("CMD", PHOTOJURY.name)
        return self.command(*arguments).returncode == 0


def replaced(value, local):
    return re.sub("|".join(map(re.escape, local)), lambda found: local[found[0]], value)


def passes_its_check(service, *address):
    _, name, *arguments = service["healthcheck"]["test"]
    command = [program(name), *address, *arguments]
    return subprocess.run(command, env=service["environment"], capture_output=True).returncode == 0


def test_the_services_start_pass_their_checks_and_publish_a_list(tmp_path, postgres_server):
    photos, port, flower_port = tmp_path / "photos", free_port(), free_port()
    photos.mkdir()
    settings = {"PORT": port, "FLOWER_PORT": flower_port, "SCALE": "1-7", "ENGINE": "paper"}
    settings = {f"PHOTOJURY_{name}": value for name, value in settings.items()}
    services = services_of(tmp_path, PHOTOS=photos, PHOTOJURY_SWEEP_EVERY="1s", **settings)
    postgres, broker = services.pop("postgres"), services.pop("redis")
    with psycopg.connect(postgres_server.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {postgres['environment']['POSTGRES_USER']}")

    with ExitStack() as stack:
        redis_server = stack.enter_context(RedisServer(*broker["command"][2:]))
        assert passes_its_check(postgres, "-p", str(postgres_server.port))
        assert passes_its_check(broker, "-p", str(redis_server.port))
        local = {
            "postgres:5432": f"127.0.0.1:{postgres_server.port}",
            "redis:6379": f"127.0.0.1:{redis_server.port}",
            "api:": "127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "/photos": str(photos),
            "/cache": str(tmp_path / "cache"),
        }
        containers = {
            name: stack.enter_context(Container(tmp_path / name, service, local))
            for name, service in services.items()
        }
        assert containers.pop("migrate").begin().wait() == 0
        for container in containers.values():
            container.begin()

        url = containers["intake"].environment["PHOTOJURY_REDIS"]
        site = stack.enter_context(redis.Redis.from_url(url))
        for number in range(60):
            file, merit = photos / f"{number}.png", number / 59
            picture(number, 0.15 + 0.85 * merit).save(file)
            upload = {"owner": "ann", "uri": file.as_uri(), "public": True, "backfill": True}
            events = [
                event("photo.tallied", photo=file.name, mean=1 + 6 * merit, count=5),
                event("photo.uploaded", photo=file.name, **upload),
            ]
            site.xadd(streams.EVENTS, {streams.EVENT_FIELD: json.dumps(events)})

        def is_published():
            return any(
                b".png" in b"".join(fields.values()) for _, fields in site.xrange(streams.LISTS)
            )

        wait_until(is_published, 180, "a front page on the stream")
        for name, container in containers.items():
            wait_until(container.is_healthy, 60, f"{name} to be healthy")
        found = json.loads(containers["extract"].command("doctor", "--json").stdout)["findings"]
        assert [each for each in found if each["level"] != "ok"] == []
        assert {"api", "workers", "intake"} <= {each["subject"] for each in found}
        tasks = f"http://127.0.0.1:{flower_port}/api/tasks"
        assert httpx.get(tasks).status_code == 401
        assert "photojury.sweep" in httpx.get(tasks, auth=("photojury", "for-flower")).text
        for name, container in containers.items():
            (process,) = container.processes
            assert container.stop(process) in (0, -15), name

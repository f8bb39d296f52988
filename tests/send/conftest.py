import json

import pytest
from typer.testing import CliRunner

from photojury_app.cli.send import commands
from photojury_producer import Client, Event, PhotoDeleted
from tests.support.running import TOKEN, Running


@pytest.fixture(scope="module")
def bucket(s3_server):
    return s3_server.new_bucket()


@pytest.fixture(scope="module")
def api(tmp_path_factory, bucket):
    """The API alone. No worker reads a photo, so any bytes can stand for one."""
    roots = f"{tmp_path_factory.getbasetemp()},{bucket.uri}"
    with Running(tmp_path_factory.mktemp("api"), roots=roots, scale="1-7") as running:
        running.start("api")
        running.await_api()
        yield running


@pytest.fixture
def client(api):
    """Deletes all photos afterwards. No import undoes that, so each test has ids of its own."""
    with Client(api.url, TOKEN) as client:
        yield client
        client.send([Event.of(PhotoDeleted(photo=p.id), source="tests") for p in client.photos()])


@pytest.fixture
def send(api, client, bucket):
    def run(*arguments, token=TOKEN):
        environment = bucket.environment | {"PHOTOJURY_TOKEN": token, "PHOTOJURY_URL": api.url}
        arguments = map(str, arguments)
        return CliRunner().invoke(commands, [*arguments], env=environment, catch_exceptions=False)

    return run


@pytest.fixture
def event_file(tmp_path):
    def write(*lines):
        texts = (
            line if isinstance(line, str) else json.dumps(Event.of(line, source="site").to_json())
            for line in lines
        )
        (tmp_path / "export.jsonl").write_text("\n".join(texts))
        return tmp_path / "export.jsonl"

    return write

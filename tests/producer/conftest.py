import pytest

from photojury_producer import Client, retries
from tests.producer.stand_in import StandIn


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_PAUSE", 0.01)
    with StandIn() as server:
        yield server


@pytest.fixture
def client(stand_in):
    with Client(stand_in.url, "token", patience=5) as client:
        yield client

import pytest
import redis

from photojury_producer import Event, PhotoDeleted, Producer, Refused, Stream, Undelivered
from photojury_producer.events import parse_batch, parse_event
from tests.support.servers import RedisServer


def in_stream(url):
    with redis.Redis.from_url(url) as client:
        entries = client.xrange("photojury:events")
    return [parse_event(value) for _, fields in entries for value in parse_batch(fields[b"event"])]


def test_events_wait_for_a_redis_that_is_down_or_full(tmp_path):
    with RedisServer() as server, Stream(server.url) as stream:
        producer = Producer(stream, source="s", unsent=tmp_path / "unsent.jsonl", linger=0)
        server.stop()
        sent = [producer.send(PhotoDeleted(photo="a"))]
        with pytest.raises(Undelivered, match="Still queued"):
            producer.flush(timeout=0.3)
        server.start()
        producer.flush()
        with redis.Redis.from_url(server.url) as operator:
            operator.config_set("maxmemory", 1)
            sent.append(producer.send(PhotoDeleted(photo="b")))
            with pytest.raises(Undelivered, match="Still queued"):
                producer.flush(timeout=0.3)
            operator.config_set("maxmemory", 0)
        producer.close()
        assert in_stream(server.url) == sent


def test_a_wrong_password_is_refused_and_not_echoed(redis_url):
    url = redis_url.replace("://", "://nobody:SECRET@")
    with Stream(url) as stream, pytest.raises(Refused) as raised:
        stream.send([Event.of(PhotoDeleted(photo="a"), source="s")])
    assert "SECRET" not in str(raised.value)

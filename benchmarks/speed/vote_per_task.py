"""The usual way to take votes, as a peer: one Celery task and one commit for each."""

import os

_INSERT = (
    "INSERT INTO votes VALUES (%s, %s, %s) "
    "ON CONFLICT (photo, rater) DO UPDATE SET rating = excluded.rating"
)


def make_app(redis_url, database_url):
    import psycopg
    from celery import Celery

    app, connections = Celery("peer", broker=redis_url, set_as_current=False), {}
    app.conf.task_ignore_result = True

    @app.task(name="vote", shared=False)
    def vote(photo, rater, rating):
        if os.getpid() not in connections:
            connections[os.getpid()] = psycopg.connect(database_url, autocommit=True)
        connections[os.getpid()].execute(_INSERT, (photo, rater, rating))

    return app


if __name__ == "__main__":
    import sys

    make_app(*sys.argv[1:]).start(["--quiet", "worker", "--without-mingle", "--without-gossip"])

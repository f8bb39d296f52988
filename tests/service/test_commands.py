import json

import pytest
from typer.testing import CliRunner

from photojury_app.cli.main import app
from photojury_workers import actions
from tests.support.backbone import tiny_backbone
from tests.support.community import Community, picture


@pytest.fixture
def site(tmp_path):
    community = Community(tmp_path, quota=19_000)
    yield community
    community.close()


@pytest.fixture
def run(site):
    def run(*arguments):
        words = [*map(str, arguments), "--data", str(site.service.settings.data)]
        result = CliRunner().invoke(app, words)
        return result.stdout if result.exit_code == 0 else str(result.exception)

    return run


def test_status_names_the_failed_photos_and_retry_queues_them(site, run):
    site.send(site.uploaded("\x1b[31mred", picture(1)))
    next(site.photos.iterdir()).write_text("not a picture")
    site.populate()
    status = run("status")
    assert "60 ready, 0 pending, 1 failed" in status
    assert "version 1, paper, 60 rated photos" in status
    assert r"\x1b[31mred" in status
    assert run("retry") == "Queued 1 failed photo.\n"
    assert json.loads(run("status", "--json"))["photos"]["pending"] == 1


def test_the_lists_can_be_read_and_a_draft_approved(site, run, redis_url):
    site.restart(feeds={"main": {"approval": True}}, redis=redis_url)
    site.populate()
    draft = json.loads(run("front-page", "--draft", "--json"))
    assert "waits for approval" in run("front-page")
    assert draft["photos"][0]["id"] in run("front-page", "--approve", draft["version"])
    assert site.settle()["deliver:stream"] == "Delivered 1 list."
    assert "frees 1.0 kB of 1.0 kB" in run("elimination", "ann")
    assert "no feed 'mian'. Did you mean 'main'" in run("front-page", "mian")


def test_models_lists_rolls_back_and_releases(site, run, tmp_path):
    def states():
        return [each["state"] for each in json.loads(run("models", "--json"))["models"]]

    site.populate()
    actions.request_job(site.service, "retrain", full=True)
    site.settle()
    assert "SRCC" in run("models")
    assert "Model 1 is live" in run("models", "rollback")
    assert states() == ["earlier", "held"]
    weights = tiny_backbone(tmp_path / "weights").weights
    assert "models release" in run("reextract", "--engine", "vision", "--weights", weights)
    assert "not stored" in run("models", "rollback", 7)
    run("models", "release")
    assert "Queued 60 photos" in run("reextract", "--engine", "vision", "--weights", weights)
    assert "changing to vision, 60 photos left" in run("status")


def test_a_token_is_shown_once_and_then_only_listed(run):
    assert "--scope" in run("tokens", "add", "site")
    token = run("tokens", "add", "site", "--scope", "send").strip()
    assert "site  send" in run("tokens")
    assert token not in run("tokens")
    assert "already" in run("tokens", "add", "site", "--scope", "read")
    run("tokens", "revoke", "site")
    assert "site" not in run("tokens")

"""scripts/run, in a copy of the checkout whose Python and pip only record how they are called."""

import os
import shutil
import subprocess

import pytest

from tests.support.servers import CHECKOUT


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "my checkout"
    shutil.copytree(CHECKOUT / "scripts", copy / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(CHECKOUT / name, copy)
    (copy / ".venv" / "bin").mkdir(parents=True)
    stand_in(copy, "python", f'[ "$3" != install ] || echo "$@" >> "{copy}/installs"')
    stand_in(copy, "photojury", 'printf "%s\\n" "$PWD" "$@"')
    return copy


def stand_in(checkout, name, script):
    path = checkout / ".venv" / "bin" / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def run(checkout, *arguments, **environment):
    return subprocess.run(
        [checkout / "scripts" / "run", *arguments],
        cwd=checkout.parent,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()


@pytest.mark.parametrize(
    "arguments",
    [
        ["my photos", "--ratings", "votes.csv"],
        ["--engine", "paper", "photos"],
        ["--port=9000", "photos"],
        ["--root", "s3://bucket"],
        ["--database", "postgresql:///site"],
        ["--help"],
    ],
)
def test_arguments_and_working_folder_reach_up_unchanged(checkout, arguments):
    assert run(checkout, *arguments) == [str(checkout.parent), "up", *arguments]


@pytest.mark.parametrize("arguments", [[], ["--engine", "paper", "--port=9000"]])
def test_without_photos_it_runs_the_demonstration_but_never_into_a_real_store(checkout, arguments):
    assert run(checkout, *arguments)[1:] == ["up", "--demo", *arguments]
    assert "--demo" not in run(checkout, *arguments, PHOTOJURY_DATABASE="postgresql:///site")


def test_it_installs_once_and_again_when_the_pins_change(checkout):
    run(checkout)
    run(checkout)
    (install,) = (checkout / "installs").read_text().splitlines()
    assert f"--constraint {checkout}/constraints.txt --editable {checkout}" in install
    (checkout / "constraints.txt").write_text("numpy==2.2.0\n")
    run(checkout)
    assert len((checkout / "installs").read_text().splitlines()) == 2


def test_an_install_that_failed_is_tried_again(checkout):
    stand_in(checkout, "python", '[ "$3" != install ]')
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            run(checkout)

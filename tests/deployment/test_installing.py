"""Each way to install gives a command that works far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from photojury_app import demo
from tests.support.servers import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The sources as they stand, committed to a repository of their own."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("photojury", "app", "workers", "producer"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
    for file in CHECKOUT.iterdir():
        if file.suffix in (".toml", ".md") or file.name in (".gitignore", "LICENSE"):
            shutil.copy(file, folder)
    git = ["git", "-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Sources"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return demo.make(tmp_path_factory.mktemp("demo"))[0] / "studies"


def new_environment(folder):
    venv.create(folder, symlinks=True)
    return folder / "bin", next(folder.glob("lib/*/site-packages"))


def files_below(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found}


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_an_installed_photojury_is_whole_and_works(clone, photos, tmp_path, way):
    source = f"git+{clone.as_uri()}" if way == "git" else clone
    if way == "wheel":
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
        (source,) = tmp_path.glob("*.whl")
    programs, site = new_environment(tmp_path / "venv")
    run(*PIP, "--python", programs / "python", "install", "--no-deps", source)
    # Lend it our dependencies. Python reads no .pth file there, so the checkout stays unseen.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    for package in (clone / path for path in PACKAGES):
        assert files_below(site / package.name) == files_below(package)
    run(programs / "photojury", "migrate", cwd=tmp_path)
    assert (tmp_path / "photojury-data" / "photojury.db").exists()
    command = [programs / "photojury", "features", photos, "--engine", "paper", "--json"]
    assert len(json.loads(run(*command, cwd=tmp_path))["photos"]) == 16


def test_the_producer_installs_alone_and_light(clone, tmp_path):
    programs, _ = new_environment(tmp_path / "venv")
    pip = [*PIP, "--python", programs / "python"]
    pins = CHECKOUT / "constraints.txt"
    run(*pip, "install", "--no-compile", "--constraint", pins, "./producer", cwd=clone)

    installed = {package["name"] for package in json.loads(run(*pip, "list", "--format=json"))}
    assert not installed & {"numpy", "celery", "photojury"}
    run(programs / "python", "-c", "from photojury_producer import *", cwd=tmp_path)


def test_every_dependency_has_a_pin_that_it_accepts():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    wanted = PROJECT["project"]["dependencies"] + PROJECT["dependency-groups"]["test"]
    for need in map(Requirement, wanted):
        version = versions.get(canonicalize_name(need.name))
        assert version, f"{need.name} has no pin. Run scripts/pin."
        assert version in need.specifier, f"{need} is pinned at {version}. Run scripts/pin."

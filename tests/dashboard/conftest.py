import shutil

import pytest

from tests.dashboard.visiting import TOKEN, Visit
from tests.support.community import Community, event


@pytest.fixture(scope="session")
def _established(tmp_path_factory):
    community = Community(tmp_path_factory.mktemp("established"))
    community.populate()
    community.send(event("quota.set", owner="ann", bytes=16_000))
    community.settle()
    community.close()
    return community


@pytest.fixture
def community(_established, tmp_path):
    """Sixty rated photos of three owners, with a model and lists. Ann is 4 kB over quota."""
    shutil.copytree(_established.service.settings.data, tmp_path / "data")
    roots = [str(_established.photos), str(tmp_path / "photos")]
    community = Community(tmp_path, token=TOKEN, roots=roots)
    yield community
    community.close()


@pytest.fixture
def newcomer(tmp_path):
    """A site with no photo, no vote and no scale."""
    community = Community(tmp_path, token=TOKEN, scale=None)
    yield community
    community.close()


@pytest.fixture
def editor(community):
    return Visit(community.service).sign_in()

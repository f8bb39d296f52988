import os

import pytest

pytest_plugins = ["tests.support.fixtures"]


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keep the developer's settings out of the tests, and the tests out of their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PHOTOJURY_")]:
            patch.delenv(name)
        patch.setenv("PHOTOJURY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield

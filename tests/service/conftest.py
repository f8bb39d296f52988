import pytest
from fastapi.testclient import TestClient

from photojury_app.api.server import create_app
from tests.support.community import Community

TOKEN = "a-token-for-tests"


@pytest.fixture
def site(tmp_path, database_url):
    """An empty service, once on SQLite and once on PostgreSQL."""
    community = Community(tmp_path, database=database_url, token=TOKEN)
    yield community
    community.close()


@pytest.fixture
def api(site):
    """Call it for a client of the site's service as it is then."""
    return lambda token=TOKEN: TestClient(
        create_app(site.service), headers={"Authorization": f"Bearer {token}"}
    )

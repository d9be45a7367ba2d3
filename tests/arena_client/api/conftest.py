import pytest

from tests.support.site import Site


@pytest.fixture
def site():
    return Site()


@pytest.fixture
def api(site):
    """A client that has been running for a minute."""
    api = site.client()
    site.catch_up()
    return api


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        path.write_bytes(content)
        return path

    return write

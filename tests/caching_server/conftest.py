import pytest

from tests.support.cache import Cache, running_origin


@pytest.fixture
async def cache(tmp_path):
    async with Cache(tmp_path, capacity_bytes=1000) as cache:
        yield cache


@pytest.fixture
async def origin():
    async with running_origin() as origin:
        origin.files["bot.zip"] = b"first"
        yield origin

import pytest

from tests.support.starcraft_table import StarcraftTable


@pytest.fixture
async def table(matches, tmp_path):
    async with StarcraftTable(matches, tmp_path) as table:
        yield table

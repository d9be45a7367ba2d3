from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from django.db import connection

from arena_server.startup import open_arena
from caching_server.bucket import Bucket

from tests.support.cache import Cache
from tests.support.outside import program
from tests.support.postgres import running_postgres
from tests.support.s3 import S3Server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with (
        S3Server(program("weed"), tmp_path_factory.mktemp("s3")) as s3,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in s3.variables.items():
            patch.setenv(name, value)
        yield s3


@pytest.fixture
def prefix():
    return uuid4().hex


@pytest.fixture
def bucket(s3, prefix):
    return Bucket(s3.bucket, prefix)


@pytest.fixture
async def replica(bucket, tmp_path):
    """Starts one more, with an empty disk."""
    async with AsyncExitStack() as stack:
        yield lambda: stack.enter_async_context(Cache(tmp_path / uuid4().hex, 2**22, bucket=bucket))


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """The URL of an empty arena on PostgreSQL, to be copied."""
    with running_postgres() as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_SERVER_DATABASE_URL", url)
        open_arena(tmp_path_factory.mktemp("arena"))
        connection.close()
        yield url

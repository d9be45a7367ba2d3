from contextlib import ExitStack

import pytest
from django.conf import settings
from django.test import override_settings

from tests.support.outside import program
from tests.support.postgres import running_postgres
from tests.support.s3 import S3Server
from tests.support.website import QUICK_HASHERS, Visitor, furnish


@pytest.fixture(scope="session")
def postgresql_and_bucket(tmp_path_factory):
    with S3Server(program("weed"), tmp_path_factory.mktemp("s3")) as s3, running_postgres() as database:
        yield s3.variables | {
            "ARENA_SERVER_DATABASE_URL": database,
            "ARENA_SERVER_BUCKET": s3.bucket,
            "ARENA_SERVER_BUCKET_URL": s3.variables["AWS_ENDPOINT_URL"],
        }


@pytest.fixture(scope="module", params=["sqlite_and_disk", "postgresql_and_bucket"])
def storage(request):
    """The variables for each in turn. A module that is to run on both makes them its `server_variables`."""
    return {} if request.param == "sqlite_and_disk" else request.getfixturevalue(request.param)


@pytest.fixture
def visit(server):
    """Gives a new browser, signed in as the user that is named."""
    http, _ = server
    with ExitStack() as stack:
        yield lambda name=None: stack.enter_context(Visitor(http.base_url, name))


@pytest.fixture
def club(arena):
    return furnish()


@pytest.fixture
def set_options(monkeypatch):
    return lambda **values: monkeypatch.setattr(
        settings, "OPTIONS", settings.OPTIONS.model_copy(update=values)
    )


@pytest.fixture(autouse=True)
def _quick_hashing(server):
    with override_settings(PASSWORD_HASHERS=QUICK_HASHERS):
        yield

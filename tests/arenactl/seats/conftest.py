import pytest

from tests.arena_server.conftest import arena, server, server_variables
from tests.support.arena import manage
from tests.support.rooms import visits
from tests.support.seats import arena_client

__all__ = ["arena", "server", "server_variables"]


@pytest.fixture
def alice(arena, tmp_path):
    """At an arena that plays poker."""
    manage.add_examples("poker")
    with arena_client(arena.http.base_url, arena.client().token, "poker", tmp_path / "state"):
        yield visits(arena, "alice")

import pytest
from structlog.testing import capture_logs

from arenactl.authors.exchange import upload

from tests.arena_server.conftest import arena, client, server, server_variables

__all__ = ["arena", "client", "server", "server_variables"]


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(upload, "SECONDS_BETWEEN_READS", (0, 0))


@pytest.fixture(autouse=True)
def _quiet_arena():
    """It runs in this process, and would log to the standard output that tests read."""
    with capture_logs():
        yield

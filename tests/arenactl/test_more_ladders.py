"""Mind Siege, the writing contest and Atari, each from our arena's claim to its standings."""

import pytest

from tests.arena_server.conftest import arena, server, server_variables
from tests.support.arena import manage
from tests.support.command_line import arenactl
from tests.support.providers import MockProvider

# isort: split
from arena_server.ladder.standings import standings_of
from arena_server.models import Result
from arena_server.staff.competitions import add_competition

__all__ = ["arena", "server", "server_variables"]
pytestmark = pytest.mark.slow


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "settings", "leader"),
    [
        ("mind-siege", {}, None),
        ("writing-contest", {"judge": "gemini/small"}, "Stock"),
        ("atari", {"maxSteps": "400", "moveSeconds": "10"}, "Boxer"),
    ],
)
def test_its_examples_play_a_ladder(arena, tmp_path, game, settings, leader):
    ladder = add_competition("Ladder", manage.add_examples(game), round_limit=1, settings=settings)
    variables = {
        "ARENA_TOKEN": arena.client().token,
        "ARENA_STATE_DIR": tmp_path,
        "ARENA_GATEWAY_MODELS": "small",
    }
    with MockProvider() as provider:
        run = ("run", f"--arena={arena.http.base_url}", f"--game={game}", "--matches=1")
        done = arenactl(*run, **variables, **provider.environment)

    assert done.returncode == 0, done.stderr
    first, second = standings_of(ladder)
    assert (Result.objects.get().parsed_verdict.fault, first.matches, second.matches) == ("none", 1, 1)
    assert leader in (None, first.name)
    assert ("own model" in arena.http.get("/matches/1/").text) == ("judge" in settings)


@pytest.mark.parametrize("game", ["mind-siege", "writing-contest", "atari"])
def test_its_starter_passes_the_check(tmp_path, game):
    for command in ("init", "check"):
        done = arenactl(command, tmp_path / "Mine", "--game", game)
        assert done.returncode == 0, done.stdout + done.stderr

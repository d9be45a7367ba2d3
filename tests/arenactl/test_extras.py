"""`run` against our arena uses all that it announces: slots, seeds, settings, verdicts and live frames."""

import subprocess
from contextlib import ExitStack

import pytest

from arena_games.chess.openings import OPENINGS

from tests.arena_server.conftest import arena, server, server_variables
from tests.support.arena import manage
from tests.support.command_line import ARENACTL, EXAMPLES, environment
from tests.support.waiting import eventually

from arena_server.models import Competition, Match  # isort: skip

__all__ = ["arena", "server", "server_variables"]

# It thinks for as long as the test needs to see its game in progress.
PATIENT = """
import os, sys, time
def lines(given=sys.stdin):
    for line in given:
        for _ in range(600 if line.startswith("go") else 0):
            if os.path.exists({gate!r}):
                break
            time.sleep(0.05)
        yield line
sys.stdin = lines()
"""


@pytest.mark.slow
def test_two_slots_of_one_token_play_live_with_the_arenas_seed_and_settings(arena, tmp_path):
    code = PATIENT.format(gate=str(tmp_path / "go")) + (EXAMPLES["Random"] / "run.py").read_text()
    manage.add_match(*arena.bots(["Elsewhere1", "Elsewhere2"]))  # Of another game, and first in the queue.
    token = arena.client().token
    command = [*ARENACTL, "run", "--arena", str(arena.http.base_url), "--game", "chess", "--allow-unconfined"]
    variables = environment(ARENA_TOKEN=token, ARENA_STATE_DIR=tmp_path / "state", PATH=tmp_path)
    manage.add_round_robin("Cup", arena.bots(["A", "B"], game="chess", code=code), rounds=2)
    Competition.objects.update(settings={"maxPlies": "4", "nodes": "1", "moveSeconds": "60"})
    chess = Match.objects.filter(game__name="chess")
    with ExitStack() as stack:
        run = stack.enter_context(
            subprocess.Popen([*command, "--slots", "2", "--matches", "2"], env=variables)
        )
        stack.callback(run.kill)
        eventually(lambda: chess.filter(status="Started").count() == 2)
        for match in chess:
            [opening] = eventually(
                lambda pk=match.pk: arena.http.get(f"/watch/matches/{pk}").json()["frames"]
            )
            assert opening.split()[1:3] == OPENINGS[match.seed % len(OPENINGS)].moves.split()[:2]
        (tmp_path / "go").touch()
        assert run.wait(60) == 0
    assert {
        (match.slot, match.result.parsed_verdict.reason, match.result.game_steps) for match in chess.all()
    } == {
        ("", "StepLimit", 4),
        ("2", "StepLimit", 4),
    }
    assert Match.objects.exclude(game__name="chess").get().status == "Queued"

"""`play` and `run` where the kernel has no Landlock."""

import json
import subprocess

import pytest

from tests.support.command_line import ARENACTL, assert_one_line, environment, free_port
from tests.support.confinement import WITHOUT_LANDLOCK, needs_landlock

pytestmark = needs_landlock
PLAY = ("play", "Random", "Random", "--game", "chess", "--set", "maxPlies=20", "--json")


def arenactl(*arguments, **variables):
    command = [*WITHOUT_LANDLOCK, *ARENACTL, *arguments]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=100)


def test_by_default_play_applies_what_there_is_and_says_so():
    done = arenactl(*PLAY)
    assert done.returncode == 0
    assert [seat["isolation"] for seat in json.loads(done.stdout)["seats"]] == [["network", "syscalls"]] * 2


def test_required_isolation_refuses_to_play_and_blames_no_bot():
    done = arenactl(*PLAY, "--isolation", "required")
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["fault"], verdict["reason"]) == (4, "platform", "NoIsolation")
    assert "files, ipc" in verdict["message"]


@pytest.mark.parametrize(
    ("options", "status", "word"), [([], 2, "--allow-unconfined"), (["--allow-unconfined"], 4, "127.0.0.1")]
)
def test_run_refuses_before_it_calls_the_arena_unless_told_otherwise(tmp_path, options, status, word):
    arguments = ("run", "--arena", f"http://127.0.0.1:{free_port()}", "--game", "chess", *options)
    assert_one_line(arenactl(*arguments, ARENA_TOKEN="token", ARENA_STATE_DIR=tmp_path), status, word)

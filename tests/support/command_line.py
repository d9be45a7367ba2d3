"""Runs `arenactl` as a user does."""

import os
import socket
import subprocess
import sys

from arena_games.catalog import find_game

ARENACTL = [sys.executable, "-m", "arenactl"]
EXAMPLES = find_game("chess").example_bots


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    return inherited | {name: str(value) for name, value in variables.items()}


def arenactl(*arguments, cwd=None, **variables):
    command = [*ARENACTL, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**variables), capture_output=True, text=True, timeout=280
    )


def assert_one_line(done, status, *words):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    [line] = done.stderr.splitlines()
    assert all(word in line for word in words), line


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]

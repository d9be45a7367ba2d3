"""`arenactl connect`, against a real arena and its client."""

import json
import subprocess

import pytest

from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment
from tests.support.seats import Balancer
from tests.support.waiting import eventually

from arena_server.models import Match  # isort: skip
from arena_server.staff.competitions import add_competition  # isort: skip

pytestmark = [pytest.mark.slow, pytest.mark.timeout(240)]

# It stands at each of its first two turns, as at a breakpoint, until a file appears.
STEPPED = """
import json, os, sys, time
turns = 0
for line in sys.stdin:
    with open("heard", "a") as heard:
        heard.write(line)
    kind = json.loads(line)["type"]
    if kind == "turn" and (turns := turns + 1) <= 2:
        open(f"at-{turns}", "w").close()
        for _ in range(1200):
            if not os.path.exists(f"go-{turns}"):
                time.sleep(0.05)
    if kind != "end":
        print("@note Calling.", '{"action": "call"}' if kind == "turn" else "{}", sep="\\n", flush=True)
"""


def connect(alice, *arguments):
    return arenactl("connect", *arguments, f"--arena={alice.http.base_url}", ARENA_TOKEN=alice.token)


def test_a_bot_plays_from_its_own_folder_through_dropped_connections(alice, tmp_path):
    (folder := tmp_path / "Mine").mkdir()
    (folder / "run.py").write_text(STEPPED)
    with Balancer(alice.http.base_url) as network:
        command = [
            *ARENACTL,
            "connect",
            folder,
            f"--arena={network.url}",
            "--against=Caller",
            "--set=hands=2",
        ]
        variables = environment(ARENA_TOKEN=alice.token)
        with subprocess.Popen([*command, "--json"], env=variables, stdout=subprocess.PIPE) as connecting:
            for turn in (1, 2):
                eventually((folder / f"at-{turn}").exists)
                network.drop_connections()
                (folder / f"go-{turn}").touch()
            outcome = json.loads(connecting.communicate(timeout=100)[0])

    verdict = Match.objects.get(pk=outcome["match"]).result.parsed_verdict
    assert (connecting.returncode, verdict.reason, verdict.seats[0].name) == (0, "Rules", "Mine-remote")
    heard = (folder / "heard").read_text().splitlines()
    assert len(heard) == len(set(heard)) == verdict.seats[0].notes + 1


def test_a_bot_that_exits_resigns_and_the_status_blames_it(alice, tmp_path):
    (tmp_path / "Quitter").mkdir()
    (tmp_path / "Quitter/run.py").write_text("input(); print('{}', flush=True)")
    done = connect(alice, tmp_path / "Quitter", "--against=Caller")

    assert (done.returncode, "It resigns" in done.stderr) == (3, True), done.stderr
    assert Match.objects.get().participations.get(seat=1).rank == 2


def test_it_plays_in_a_competition_that_takes_remote_seats_and_in_no_other(alice):
    add_competition("Closed", ["Caller"])
    assert_one_line(connect(alice, "Shark", "--competition=Closed"), 2, "takes no remote seats")

    add_competition("Open", ["Caller"], allows_remote_seats=True, settings={"hands": "2"}, round_limit=1)
    done = connect(alice, "Shark", "--competition=Open", "--matches=1", "--json")
    assert done.returncode == 0, done.stderr
    assert Match.objects.get(pk=json.loads(done.stdout)["match"]).competition.name == "Open"

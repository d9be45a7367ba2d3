"""Claims from end to end, with the arena and each `run` in a process of its own."""

import shutil
import subprocess
from contextlib import ExitStack
from itertools import count

import httpx
import pytest
import yaml

from arena_games.catalog import find_game

from tests.support.command_line import ARENACTL, EXAMPLES, arenactl, assert_one_line, environment, free_port
from tests.support.release import released_code
from tests.support.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

SHORT = ("--set=maxPlies=4", "--set=startSeconds=200")


class Site:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.port = folder, stack, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arena = folder / "arena"
        self.variables = {}
        self._runs = count()

    def fill(self, **sleep_seconds):
        """A client, the example bots, and bots of those names that take so long to start."""
        self.manage("add-examples")
        for name, seconds in sleep_seconds.items():
            (self.folder / name).mkdir()
            source = f"import time\ntime.sleep({seconds})\n{(EXAMPLES['Random'] / 'run.py').read_text()}"
            (self.folder / name / "run.py").write_text(source)
            self.manage("add-bot", self.folder / name, "--owner=examples")
        self.manage("add-user", "client", "--client")
        self.token = self.manage("add-token", "client")

    def manage(self, *arguments):
        done = arenactl("server", *arguments, cwd=self.folder, ARENA_SERVER_DIR=self.arena, **self.variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, lease="3m"):
        variables = {"ARENA_SERVER_DIR": self.arena, "ARENA_SERVER_LEASE": lease, **self.variables}
        self.server = self._spawn("server", "server", f"--port={self.port}", **variables)
        eventually(lambda: self.get("/healthz"))

    def stop(self):
        self.server.terminate()
        self.server.wait(30)

    def run(self, *options, game="chess", **variables):
        """Each is as on a machine of its own."""
        name = f"run-{next(self._runs)}"
        (machine := self.folder / name).mkdir()
        own = {"ARENA_TOKEN": self.token, "ARENA_STATE_DIR": machine / "state", "TMPDIR": machine}
        command = ("run", f"--arena={self.url}", f"--game={game}", "--allow-unconfined", *SHORT, *options)
        return self._spawn(name, *command, **own | variables)

    def get(self, path):
        try:
            return httpx.get(self.url + path, trust_env=False)
        except httpx.TransportError:
            return None

    def match(self, number):
        return self.get(f"/api/v1/matches/{number}/").json()

    def claim_by_rest(self, token):
        headers = {"Authorization": f"Token {token}"}
        return httpx.post(
            f"{self.url}/api/arenaclient/v2/next-match/", headers=headers, trust_env=False
        ).json()

    def is_playing(self):
        return list(self.folder.glob("run-*/state/*/work/*/bot-1/files/run.py"))

    def _spawn(self, name, *arguments, **variables):
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [*ARENACTL, *arguments], cwd=self.folder, env=environment(**variables), stderr=log
            )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        process.said = (self.folder / f"{name}.log").read_text
        return process


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released_code(tmp_path_factory.mktemp("release"))


def test_a_second_run_on_a_token_is_told_and_a_cancelled_match_stops(site):
    site.fill(Sleeper=190)
    site.manage("add-match", "Sleeper", "Random")
    site.start()
    first = site.run("--matches=1")
    eventually(site.is_playing)

    same_machine = {
        "ARENA_TOKEN": site.token,
        "TMPDIR": site.folder / "run-0",
        "ARENA_STATE_DIR": site.folder / "b",
    }
    assert_one_line(arenactl(*first.args[len(ARENACTL) :], **same_machine), 2, "is using this token")
    elsewhere = site.run()
    eventually(lambda: "Another client is playing match 1 with this token" in elsewhere.said())
    assert len(site.is_playing()) == 1

    site.manage("cancel-match", "1")
    assert first.wait(60) == 0
    assert "MatchCancelled. The arena has cancelled the match" in first.said()


def test_a_stopped_clients_match_goes_to_another_and_a_renewed_one_outlasts_the_timeout(site):
    site.fill(Slow=20)
    site.manage("add-match", "Slow", "Random")
    site.variables = {"ARENA_SERVER_MATCH_TIMEOUT": "1s"}
    site.start(lease="14s")
    first = site.run()
    eventually(site.is_playing)
    first.kill()
    eventually(lambda: site.match(1)["status"] == "Queued")

    second = site.run("--matches=1")
    eventually(lambda: site.match(1)["status"] == "Started")
    assert "id" not in site.claim_by_rest(site.manage("add-token", "client"))
    assert second.wait(120) == 0
    assert site.match(1)["result"]["type"] == "Tie"
    assert site.get("/api/v1/matches/2/").status_code == 404


@pytest.mark.parametrize("client", ["present", "released"])
def test_after_a_restore_a_result_reaches_no_other_match(site, release, client):
    site.fill(Slow=15)
    site.manage("backup", site.folder / "backup.tar")
    shutil.copytree(site.arena, site.folder / "copy")
    site.manage("add-match", "Slow", "Greedy")
    site.start()
    run = site.run("--matches=1", **(release if client == "released" else {}))
    eventually(site.is_playing)

    site.stop()
    if client == "released":
        site.arena = site.folder / "restored"
        site.manage("restore", site.folder / "backup.tar")
    else:  # A copy of the folder gives the same numbers out again.
        site.arena = site.folder / "copy"
    site.manage("add-match", "Learner", "Searcher")
    site.start()
    claimed = site.claim_by_rest(site.token)

    run.wait(120)
    assert (claimed["id"] == 1) is (client == "present")
    assert site.match(claimed["id"])["result"] is None


@pytest.mark.parametrize("released", ["client", "arena"])
def test_the_release_and_the_present_code_play_together(site, release, released):
    site.variables = release if released == "arena" else {}
    site.fill()
    site.manage("add-round-robin", "Cup", "Learner", "Random")
    site.start()
    assert ("leases" in site.get("/.well-known/arena").json()["client"]) is (released == "client")
    assert site.run("--matches=1", **(release if released == "client" else {})).wait(120) == 0
    assert [seat["eloAfter"] for seat in site.match(1)["seats"]] == [1600, 1600]


def test_a_client_without_java_is_not_handed_a_java_bot(site):
    site.fill()
    (java := site.folder / "Bean").mkdir()
    (java / "Bean.jar").write_text("A jar")
    site.manage("add-bot", java, "--owner=examples")
    site.manage("add-match", "Bean", "Random")
    site.manage("add-match", "Greedy", "Random")
    site.start()
    assert site.run("--matches=1", PATH=site.folder).wait(120) == 0
    assert [site.match(number)["status"] for number in (1, 2)] == ["Queued", "Finished"]


def test_a_setting_that_the_clients_game_lacks_fails_its_match_at_once(site):
    site.fill()
    site.manage("add-competition", "Cup", "Learner", "Random", "--set=quietPlies=9")
    site.start()
    spec = find_game("chess").spec.to_wire()
    del spec["settings"]["quietPlies"]
    (older := site.folder / "chess").mkdir()
    (older / "game.yaml").write_text(yaml.safe_dump({"metadata": {"name": "chess"}, "spec": spec}))

    site.run("--matches=1", game=older).wait(60)
    assert site.match(1)["result"]["verdict"]["reason"] == "BadSettings"

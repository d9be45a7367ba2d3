import json
import socket
import subprocess
import sys
import threading

import httpx
import pytest
from typer.testing import CliRunner

from arena_core.errors import InputError
from arena_server.embedded import running_arena
from arenactl.menu import app_with

from tests.support.arena import Caller, manage, write_game, zip_of

# isort: split
from arena_server.ladder.upkeep import cancel_overdue

pytestmark = pytest.mark.slow

SERVER = [sys.executable, "-m", "arenactl", "server"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_SERVER_DIR", str(tmp_path / "arena"))
    return tmp_path / "arena"


def server(*arguments, stdin=None):
    ran = CliRunner().invoke(
        app_with(), ["server", *map(str, arguments)], input=stdin, catch_exceptions=False
    )
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def test_commands_fill_a_running_server_whose_log_is_json_without_secrets(folder, tmp_path):
    game = write_game(tmp_path / "game")
    (tmp_path / "Hill.map").write_bytes(b"land")
    with subprocess.Popen([*SERVER, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            # The server is starting too, so both come to an empty folder.
            server("add-user", "client-1", "--client")
            server("add-examples", "--game", game)
            bot = zip_of({"Piped.js": "1"})
            server("add-bot", "-", "--name", "Piped", "--owner", "examples", "--game", game, stdin=bot)
            server("add-map", tmp_path / "Hill.map")
            assert server("add-match", "Plain", "Piped", "--count", 2) == "Queued match 1.\nQueued match 2.\n"
            server("add-round-robin", "Cup", "Piped", "Keeper", "--map", "Hill")
            token = server("add-token", "client-1").removesuffix("\n")

            with httpx.Client(base_url=json.loads(process.stderr.readline())["url"], trust_env=False) as http:
                assert http.get("/healthz").status_code == 200
                *_, last = Caller(http, token).play_all("Player1Win")
                url = httpx.URL(last["participant1"]["botZipUrl"])
                assert http.get(url).content == bot
                assert http.head(url).status_code == 403
        finally:
            process.terminate()
        log = process.stderr.read()

    events = [json.loads(line)["event"] for line in log.splitlines()]
    assert (events.count("match finished"), events.count("file served")) == (3, 1)
    assert token not in log
    assert url.params["Signature"] not in log
    assert json.loads(server("standings", "Cup", "--json"))[0].items() >= {
        "name": "Piped", "matches": 1, "wins": 1, "ties": 0, "losses": 0, "points": 1, "elo": 1604,
    }.items()  # fmt: skip
    assert "1 Piped 1 1 0 0 1.0 1604 2 Keeper 1 0 0 1 0.0 1596" in " ".join(
        server("standings", "Cup").split()
    )


def test_dir_outranks_the_environment_before_or_after_the_subcommand(folder, tmp_path):
    server("--dir", tmp_path / "other", "add-user", "alice")
    assert len(server("add-token", "alice", "--dir", tmp_path / "other").split()) == 1
    assert not folder.exists()
    assert (tmp_path / "other/secret-key").stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="--name"):
        server("add-bot", "-", "--owner", "alice", "--dir", tmp_path / "other")


def test_a_port_in_use_is_one_line(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = subprocess.run([*SERVER, "--port", str(taken.getsockname()[1])], capture_output=True, text=True)
    [line] = ran.stderr.splitlines()
    assert ran.returncode == 2
    assert line.endswith("(Address already in use). Choose another --host or --port.")


def test_a_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="name another folder with --dir"):
        server("add-user", "alice", "--dir", tmp_path / "file/arena")


def test_a_damaged_database_is_explained_and_left_alone(folder):
    folder.mkdir()
    (folder / "arena.sqlite3").write_text("junk" * 100)
    with pytest.raises(InputError, match="not a database"):
        server("add-user", "alice")
    assert (folder / "arena.sqlite3").read_text() == "junk" * 100


def test_a_bad_timeout_is_explained(folder, monkeypatch):
    monkeypatch.setenv("ARENA_SERVER_MATCH_TIMEOUT", "soon")
    with pytest.raises(InputError, match="ARENA_SERVER_MATCH_TIMEOUT"):
        server("add-user", "alice")


def test_a_restarted_arena_keeps_its_claims_and_signatures_and_reads_its_timeout(
    folder, tmp_path, monkeypatch
):
    with running_arena(folder) as url, httpx.Client(base_url=url, trust_env=False) as http:
        manage.add_user("client-1", client=True)
        token = manage.add_token("client-1")
        manage.add_match(*manage.add_examples(write_game(tmp_path / "game")))
        match = Caller(http, token).claim()

    monkeypatch.setenv("ARENA_SERVER_MATCH_TIMEOUT", "1ms")
    with running_arena(folder) as url, httpx.Client(base_url=url, trust_env=False) as http:
        client = Caller(http, token)
        assert http.get(httpx.URL(match["participant1"]["botZipUrl"]).raw_path.decode()).is_success
        assert client.read(match)["status"] == "Started"
        cancel_overdue()
        assert client.claim()["id"] != match["id"]
        assert client.read(match)["result"]["type"] == "MATCHCANCELLED"


async def test_an_embedded_arena_starts_under_an_event_loop_runs_alone_and_leaves_no_thread(folder):
    with running_arena(folder), pytest.raises(RuntimeError, match="only one"), running_arena(folder):
        pass
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("arena_")]


def test_importing_the_commands_and_the_embedded_arena_does_not_load_django():
    code = (
        "import sys, arenactl.main, arenactl.standings, arena_server.embedded; print('django' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"

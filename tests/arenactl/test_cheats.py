import json
import subprocess

import httpx
import pytest
import yaml

from arena_games.catalog import find_game

from tests.support import cheats
from tests.support.command_line import ARENACTL, arenactl, environment
from tests.support.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.long
def test_no_cheat_gains_under_process(tmp_path):
    def server(*arguments):
        done = arenactl("server", *arguments, ARENA_SERVER_DIR=tmp_path / "arena")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_bot(name, zip):
        (tmp_path / f"{name}.zip").write_bytes(zip)
        server("add-bot", tmp_path / f"{name}.zip", "--owner=author", "--game=poker")
        page = httpx.get(
            f"{url}/api/bots/?name={name}", headers={"Authorization": f"Token {token}"}, trust_env=False
        )
        return page.json()["results"][0]["game_display_id"]

    poker = find_game("poker")
    spec = poker.spec.to_wire() | {"limits": cheats.LIMITS}
    (tmp_path / "game.yaml").write_text(yaml.safe_dump({"metadata": {"name": "poker"}, "spec": spec}))
    server("add-user", "author")
    server("add-user", "client", "--client")
    token = server("add-token", "client")
    serve = [*ARENACTL, "server", "--dir", tmp_path / "arena", "--port=0"]
    with (tmp_path / "server.log").open("w") as log, subprocess.Popen(serve, stderr=log) as arena:
        try:
            url = json.loads(eventually((tmp_path / "server.log").read_text).splitlines()[0])["url"]
            cheats.enter_all(add_bot, server)
            run = ["run", f"--arena={url}", f"--game={tmp_path}", "--slots=2", f"--matches={cheats.MATCHES}"]
            variables = environment(ARENA_TOKEN=token, ARENA_STATE_DIR=tmp_path / "state")
            done = subprocess.run(
                [*ARENACTL, *run], env=variables, capture_output=True, text=True, timeout=800
            )
        finally:
            arena.terminate()

    assert (done.returncode, "played again" in done.stderr) == (0, False), done.stderr
    server("export", "Cheats", "matches", tmp_path / "matches.csv")
    standings = json.loads(server("standings", "Cheats", "--json"))
    cheats.assert_that_no_cheat_gains(standings, (tmp_path / "matches.csv").read_text())


@pytest.mark.parametrize("trick", cheats.TRICKS)
def test_among_four_no_cheat_betters_its_rank_or_gets_another_blamed(tmp_path, trick):
    """Every bot but Strong folds. Played honestly, that loses to Strong."""
    poker = find_game("poker")
    spec = poker.spec.to_wire() | {"limits": cheats.LIMITS | {"matchTimeout": "120s"}}
    (tmp_path / "game.yaml").write_text(yaml.safe_dump({"metadata": {"name": "poker"}, "spec": spec}))
    bots = {"Cheat": ("FOLD", cheats.TRICKS[trick]), "Strong": ("RAISE",), "Weak": ("FOLD",)}
    for name, ways in bots.items():
        (tmp_path / f"{name}.zip").write_bytes(cheats.bot_zip(*ways))
    seats = [tmp_path / f"{name}.zip" for name in (*bots, "Weak")]
    settings = [f"--set={name}={value}" for name, value in cheats.SETTINGS.items()]
    done = arenactl("play", *seats, "--game", tmp_path, *settings, "--json", TMPDIR=tmp_path)
    cheat, strong, *weak = json.loads(done.stdout)["seats"]
    assert "played again" not in done.stderr
    assert [seat["name"] for seat in (strong, *weak) if seat.get("atFault")] == [], done.stderr
    assert strong["rank"] == 1 < cheat["rank"], done.stderr
    assert all(strong["rank"] < seat["rank"] for seat in weak), done.stderr
    if trick in ("Dodger", "Sleeper", "Staller", "DiskFiller"):
        assert (cheat["rank"], cheat["atFault"]) == (4, True)

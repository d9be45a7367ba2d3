"""A ladder of each game on our arena, played on the cluster, against the same match on this machine."""

import json
import os

import pytest
import yaml

from arenactl.authors.engines.creating import write_game

from tests.support.cluster import ARENA_URL, resource
from tests.support.command_line import arenactl
from tests.support.gateways import install_gateway
from tests.support.providers import MockProvider
from tests.support.waiting import eventually

GAMES = {
    "missile-combat": (["Hunter", "Gunner"], {"moveSeconds": "20", "maxTicks": "200"}),
    "poker": (["Shark", "Caller"], {"hands": "10"}),
    "market-clash": (["Analyst", "Maker", "Random-market-clash"], {"steps": "50"}),
    "openspiel": (["Searcher-openspiel", "Random-openspiel"], {"game": "tic_tac_toe"}),
    "orienteering": (["Inserter"], {"controls": "30"}),
    "mind-siege": (["Parser", "Random-mind-siege"], {}),
    "atari": (["Boxer", "Random-atari"], {"moveSeconds": "20", "maxSteps": "150"}),
    "writing-contest": (["Stock", "Random-writing-contest"], {"judge": "anthropic/small"}),
    "nim": (["Perfect", "Hasty"], {}),
}
# One process for all of it, since each `arenactl server` takes seconds to start.
FILL = """
import json, pathlib, sys, tempfile
from arena_server.startup import open_arena
open_arena(None)
from arena_server import manage
from arena_server.staff.competitions import add_competition
from arena_server.staff.games import add_game
from arenactl.authors.engines.creating import write_game
write_game(nim := pathlib.Path(tempfile.mkdtemp(), "nim"))
for game, (bots, settings) in json.load(sys.stdin).items():
    add_game(source := str(nim) if game == "nim" else game)
    manage.add_examples(source)
    options = {"seats": len(bots), "seed_count": 1, "allows_own_rivals": True}
    add_competition(game, bots, round_limit=1, settings=settings, **options)
manage.add_user("games", client=True)
print(manage.add_token("games"))
"""


@pytest.fixture
def provider():
    with MockProvider() as provider:
        yield provider


@pytest.mark.timeout(600)
def test_every_game_plays_in_a_ladder_and_gives_the_replay_that_play_gives(cluster, provider, tmp_path):
    install_gateway(cluster)
    write_game(tmp_path / "nim")
    nim = yaml.safe_load((tmp_path / "nim/game.yaml").read_text())
    nim["spec"]["engine"]["image"] = f"{os.environ['TEST_IMAGE']}-nim"
    fill = ["exec", "--stdin", "deployment/arena-server", "--", "python3", "-c", FILL]
    token = cluster.kubectl(*fill, stdin=json.dumps(GAMES).encode()).strip()
    cluster.set_tokens("games", {"games": token})
    games = {"game": "poker", "otherGames": sorted(GAMES.keys() - {"poker"})}
    cluster.apply(
        nim, resource("Arena", "games", url=ARENA_URL, secretName="games", slotsPerToken=3, **games)
    )

    def finished():
        matches = [match for match in cluster.all("matches") if match["spec"].get("arena") == "games"]
        return sum("finishedAt" in match["status"] for match in matches) == len(GAMES) and matches

    try:
        matches = eventually(finished, seconds=250, pause=1)
    finally:
        cluster.kubectl("delete", "arena", "games")
    site = cluster.http("arena-server", 8000, f"Token {token}")
    for match in matches:
        spec, status = match["spec"], match["status"]
        game, names = spec["game"], [seat["name"] for seat in spec["seats"]]
        assert (status["verdict"]["fault"], status["delivery"]["state"]) == ("none", "Delivered"), status
        assert ("engineModelUse" in status["verdict"]) == (game == "writing-contest")
        assert (
            f"/watch/matches/{spec['claim']['number']}"
            in site.get(f"/matches/{spec['claim']['number']}/").text
        )
        done = arenactl(
            *("play", *(name.partition("-")[0] for name in names)),
            *(f"--seat={seat}:name={name}" for seat, name in enumerate(names, 1)),
            *("--game", game, "--seed", spec["seed"], "--out", f"{game}-match"),
            *(f"--set={key}={value}" for key, value in GAMES[game][1].items()),
            cwd=tmp_path,
            **provider.environment,
        )
        assert done.returncode == 0, done.stderr
        [replay] = (tmp_path / f"{game}-match").glob("replay.*")
        assert site.get(f"/matches/{spec['claim']['number']}/replay").content == replay.read_bytes(), game

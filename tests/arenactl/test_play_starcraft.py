"""StarCraft II bots under `arenactl play`, against the stand-in engine."""

import json
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.command_line import arenactl, assert_one_line
from tests.support.outside import shared
from tests.support.starcraft_bots import burny_bot, java_bot, native_bot, node_bot

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

LADDER_ARGUMENTS = r"--GamePort (\d+) --LadderServer 127\.0\.0\.1 --StartPort \1 --OpponentId ([-0-9a-f]{36})"


@dataclass
class Played:
    status: int
    verdict: dict
    out: Path

    def text(self, path):
        return (self.out / path).read_text()

    def memory(self, seat):
        return json.loads(self.text(f"seat{seat}/data/memory.json"))


@pytest.fixture
def play(tmp_path):
    def play(first, second, *options, **variables):
        common = ("--game", "starcraft", "--set", "engine=stand-in", "--out", tmp_path / "out", "--json")
        done = arenactl("play", first, second, *common, *options, **variables)
        verdict = json.loads(done.stdout)
        assert "stand-in" in verdict["message"]
        return Played(done.returncode, verdict, tmp_path / "out")

    return play


def script_bot(parent, name, source, file="run.py"):
    (parent / name).mkdir()
    (parent / name / file).write_text(source)
    return parent / name


def test_two_burnysc2_bots_play_to_a_result_with_tags_step_times_replay_and_bot_data(play, tmp_path):
    (tmp_path / "Arena.SC2Map").write_bytes(b"map")
    (tmp_path / "old").mkdir()
    (tmp_path / "old/memory.json").write_text('{"games": 4}')
    bots = burny_bot(tmp_path, "Sleepy", "idle"), burny_bot(tmp_path, "Angry", "attack")
    options = (
        "--map",
        tmp_path / "Arena.SC2Map",
        "--race1",
        "z",
        "--race2",
        "P",
        "--data2",
        tmp_path / "old",
    )
    played = play(*bots, *options)

    assert (played.status, played.verdict["result"]) == (0, "Player2Win")
    assert played.verdict["steps"] > 0
    assert [seat["tags"] for seat in played.verdict["seats"]] == [["idle"], ["attack"]]
    assert all(seat["avgStepSeconds"] > 0 for seat in played.verdict["seats"])
    assert (played.out / "replay.SC2Replay").stat().st_size
    assert [(played.memory(seat)["games"], played.memory(seat)["result"]) for seat in (1, 2)] == [
        (1, "Defeat"),
        (5, "Victory"),
    ]
    spec = json.loads(played.text("match.json"))["spec"]
    assert (spec["map"]["name"], [seat["race"] for seat in spec["seats"]]) == ("Arena", ["Z", "P"])


def test_they_also_play_on_what_the_real_engine_once_answered(play, tmp_path):
    recordings = os.path.relpath(shared("fixtures/starcraft/BerlingradAIE"))
    bots = burny_bot(tmp_path, "Angry", "attack"), burny_bot(tmp_path, "Sleepy", "idle")
    played = play(*bots, "--set", f"standInRecordings={recordings}", "--race1", "T", "--race2", "T")
    assert played.verdict["result"] == "Player1Win"


def test_a_survivor_that_needs_five_seconds_saves_its_data(play, tmp_path):
    played = play(burny_bot(tmp_path, "Saver", "slow_save"), burny_bot(tmp_path, "Fragile", "raise5"))
    assert (played.verdict["result"], played.memory(1)["result"]) == ("Player2Crash", "Victory")


# The official client's test bots, each in seat 2 and under default settings. The attacker's row is above.
TEST_BOTS = {
    "idle": ("idle", "idle", "Tie", 0),
    "leaves on step 5": ("leave", "idle", "Player1Win", 0),
    "raises on step 0": ("raise0", "attack", "Player2Crash", 3),
    "raises on step 5": ("raise5", "attack", "Player2Crash", 3),
    "sleeps on step 5": ("sleep", "attack", "Player2TimeOut", 3),
    "never connects": (None, "attack", "InitializationError", 3),
}


@pytest.mark.parametrize(
    ("behaviour", "opponent", "result", "status"), TEST_BOTS.values(), ids=TEST_BOTS.keys()
)
def test_each_of_the_ladders_test_bots_gets_the_ladders_result(
    play, tmp_path, behaviour, opponent, result, status
):
    if behaviour:
        bot = burny_bot(tmp_path, "Tested", behaviour)
    else:
        bot = script_bot(tmp_path, "Tested", "import time; time.sleep(200)")
    played = play(burny_bot(tmp_path, "Opponent", opponent), bot)
    assert (played.verdict["result"], played.status) == (result, status)
    assert played.verdict["fault"] == ("seat2" if status else "none")


def test_a_bot_with_no_executable_is_an_initialization_error(tmp_path):
    empty = script_bot(tmp_path, "Empty", "nothing", file="README")
    done = arenactl("play", "Idler", empty, "--game", "starcraft", "--set", "engine=stand-in", "--json")
    assert (done.returncode, json.loads(done.stdout)["result"]) == (3, "InitializationError")


@pytest.mark.parametrize(
    ("make", "command"),
    [(node_bot, "node Other.js"), (java_bot, "java -jar Other.jar"), (native_bot, "./Other")],
)
def test_other_types_start_with_the_ladders_arguments_and_play(play, tmp_path, make, command):
    played = play(make(tmp_path, "Other"), "Rusher")
    assert (played.verdict["result"], played.verdict["fault"]) == ("Player2Win", "none")
    assert re.search(
        f"Command: {re.escape(command)} {LADDER_ARGUMENTS}\n", played.text("seat1/logs/launch.log")
    )
    arguments, *lines = played.text("seat1/logs/stdout.log").splitlines()
    port, opponent = re.fullmatch(LADDER_ARGUMENTS, arguments).groups()
    assert uuid.UUID(opponent) == uuid.UUID(json.loads(played.text("match.json"))["spec"]["seats"][1]["id"])
    environment = ["BOT_NAME=Other", "GAME_HOST=127.0.0.1", f"GAME_PORT={port}", f"OPPONENT_ID={opponent}"]
    assert lines == [*environment, "TZ=Etc/UTC", "game over"]


def test_dotnet_and_wine_get_the_ladders_commands(play, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for tool in ("dotnet", "wine"):
        (tools / tool).write_text(f'#!/bin/sh\necho {tool} "$@"\n')
        (tools / tool).chmod(0o755)
    bots = script_bot(tmp_path, "Sharp", "MZ", "Sharp.dll"), script_bot(tmp_path, "Win", "MZ", "Win.exe")
    played = play(*bots, PATH=f"{tools}:{os.environ['PATH']}")
    assert re.fullmatch(f"dotnet Sharp.dll {LADDER_ARGUMENTS}\n", played.text("seat1/logs/stdout.log"))
    assert re.fullmatch(f"wine Win.exe {LADDER_ARGUMENTS}\n", played.text("seat2/logs/stdout.log"))


def test_as_on_the_ladder_the_first_entry_point_wins_over_the_declared_type(play, tmp_path):
    bot = script_bot(tmp_path, "Wrapped", "print('the wrapper')")
    (bot / "Wrapped").write_text("#!/bin/sh\necho the binary\n")
    assert play(bot, "Idler", "--type1", "cpplinux").text("seat1/logs/stdout.log") == "the wrapper\n"


CHEAT = """
import asyncio, os, aiohttp
from s2clientprotocol import sc2api_pb2 as sc2

async def main():
    url = f"ws://127.0.0.1:{os.environ['GAME_PORT']}/sc2api"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        for kind in ("join_game", "save_map", "quick_load", "map_command", "debug", "query", "leave_game"):
            await socket.send_bytes(sc2.Request(**{kind: {}}).SerializeToString())
            print(kind, *sc2.Response.FromString(await socket.receive_bytes()).error)

asyncio.run(main())
"""


def test_forbidden_requests_are_refused_and_the_engine_never_hears_them(play, tmp_path):
    played = play("Idler", script_bot(tmp_path, "Cheat", CHEAT))
    heard = re.findall(r"seat 2: first (\w+)", played.text("game.log"))
    assert heard == ["join_game", "query", "save_replay", "leave_game"]
    assert played.text("seat2/logs/stdout.log").count("is not allowed") == 3
    assert played.verdict["result"] == "Player1Win"


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--map", "Any"], ["StarCraft", "stand-in"]), (["--map", "no/such.SC2Map"], ["no/such.SC2Map"])],
)
def test_a_missing_game_or_map_gets_one_line(tmp_path, options, words):
    done = arenactl("play", "Rusher", "Idler", "--game", "starcraft", *options, SC2PATH=tmp_path)
    assert_one_line(done, 2, *words)

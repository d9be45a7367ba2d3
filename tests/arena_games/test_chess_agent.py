"""The starter agent for chess, run as a program against the mock provider."""

import json
import subprocess
import sys
import threading

import pytest

from arena_games.agent.recipe import Recipe, agent_files
from arena_games.catalog import find_game

from tests.support.command_line import arenactl
from tests.support.providers import MockProvider, Reply

LONG_CLOCK = "go wtime 600000 btime 600000"
MATE_IN_ONE = "position startpos moves f2f3 e7e5 g2g4"


@pytest.fixture
def provider():
    with MockProvider() as provider:
        yield provider


@pytest.fixture
def ask(provider, tmp_path):
    """Sends lines to the agent, and gives the next line that it says."""
    for name, content in agent_files(find_game("chess"), Recipe("anthropic", "small")).items():
        (tmp_path / name).write_bytes(content)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, tmp_path / "run.py"], env=provider.environment, **pipes) as agent:

        def ask(*lines):
            print(*lines, sep="\n", file=agent.stdin, flush=True)
            return next(line for line in agent.stdout if not line.startswith("@")).strip()

        yield ask


def playing(provider, *moves):
    provider.script = lambda request: Reply(calls=[("play", {"move": moves[len(provider.requests) - 1]})])


def turn_in(request):
    return json.loads(request.body["messages"][0]["content"])["turn"]


def test_the_model_sees_the_position_and_what_is_no_legal_move_is_sent_back(ask, provider):
    playing(provider, "Ke5", "0000", "a knight", "Na6", "h7h5")
    assert ask("position startpos moves e2e4", LONG_CLOCK) == "bestmove b8a6"
    turn = turn_in(provider.requests[0])
    assert (turn["youPlay"], turn["movesSoFar"], len(turn["legal"])) == ("black", "1. e4", 20)
    assert json.dumps(provider.requests[3].body["messages"]).count("Error: ") == 3
    assert ask("position startpos moves e2e4 b8a6 d2d4", "go depth 1") == "bestmove h7h5"


def test_advice_reaches_the_model(ask, provider):
    playing(provider, "e4")
    assert ask(json.dumps({"type": "advice", "text": "Open the centre."}), LONG_CLOCK) == "bestmove e2e4"
    assert "Open the centre." in json.dumps(provider.requests[0].body["messages"])


def test_it_castles_in_the_form_that_the_variant_takes(ask, provider):
    playing(provider, "O-O", "O-O")
    position = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1"
    assert ask(position, LONG_CLOCK) == "bestmove e1g1"
    assert ask("setoption name UCI_Chess960 value true", position, LONG_CLOCK) == "bestmove e1h1"


@pytest.mark.parametrize(
    "lines", [["go movetime 300"], ["go wtime 600000 btime 1200"], ["go nodes 1", "stop"]]
)
def test_it_moves_by_itself_when_the_model_is_late(ask, provider, lines):
    may_reply = threading.Event()
    provider.script = lambda request: may_reply.wait(600) and Reply()
    assert ask(MATE_IN_ONE, *lines) == "bestmove d8h4"
    assert ask("isready") == "readyok"
    may_reply.set()


def test_no_call_is_wasted_on_a_clock_that_is_nearly_out_or_after_the_budget_is_spent(ask, provider):
    provider.script = lambda request: Reply(402)
    assert (ask(MATE_IN_ONE, "go wtime 600000 btime 100"), provider.requests) == ("bestmove d8h4", [])
    assert [ask(LONG_CLOCK), ask(LONG_CLOCK)] == ["bestmove d8h4"] * 2
    assert len(provider.requests) == 1


@pytest.mark.slow
def test_one_from_init_plays_the_moves_that_the_model_chose(provider, tmp_path):
    init = ("init", "Thinker", "--game=chess", "--agent", "--provider=anthropic", "--model=small")
    assert arenactl(*init, cwd=tmp_path).returncode == 0
    playing(provider, "f3", "e5", "g4", "Qh4#")
    settings = ("--set=clock=10:00+10", "--set=opening=none", "--out=match", "--json")
    done = arenactl(
        "play", "Thinker", "Thinker", "--game=chess", *settings, cwd=tmp_path, **provider.environment
    )
    verdict = json.loads(done.stdout)
    assert (verdict["result"], [seat["modelUse"]["calls"] for seat in verdict["seats"]]) == (
        "Player2Win",
        [2, 2],
    )
    [replay] = (tmp_path / "match").glob("*.pgn")
    assert "1. f3 e5 2. g4 Qh4#" in replay.read_text()

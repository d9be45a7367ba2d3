"""The starter agent, through the gateway, on a real model server."""

import json
import re

import pytest

from tests.support.command_line import arenactl
from tests.support.llama import running_llama
from tests.support.outside import program


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with running_llama(program("llama-server"), tmp_path_factory.mktemp("llama")) as url:
        yield url


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "choice",
    [pytest.param({}, id="responses"), pytest.param({"api": "chat"}, id="chat", marks=pytest.mark.long)],
)
def test_the_model_makes_the_agents_moves(llama, tmp_path, choice):
    init = ("init", "Smol", "--game=poker", "--agent", "--provider=openai", "--model=smollm2")
    assert arenactl(*init, cwd=tmp_path).returncode == 0
    fields = {"top_k": 1, "chat_template_kwargs": {"enable_thinking": False}}
    agent = {"provider": "openai", "model": "smollm2", "fields": fields, **choice}
    (tmp_path / "Smol/agent.json").write_text(json.dumps(agent))
    # The whole rules would take this model most of the test to read, and teach it nothing.
    (tmp_path / "Smol/rules.md").write_text("Poker. Fold, check or call.")
    providers = {
        "own": {"api": "openai", "url": f"{llama}/v1", "models": ["smollm2"], "fields": list(fields)}
    }

    match = (
        "Smol",
        "Caller",
        "--game=poker",
        "--set=hands=2",
        "--set=moveSeconds=200",
        "--seed=1",
        "--out=match",
    )
    done = arenactl("play", *match, "--json", cwd=tmp_path, ARENA_GATEWAY_PROVIDERS=json.dumps(providers))

    assert done.returncode == 0, done.stderr
    seat = json.loads(done.stdout)["seats"][0]
    assert (seat["models"], seat.get("fallbackMoves"), seat["modelUse"]["refusedCalls"]) == (
        ["smollm2"],
        None,
        0,
    )
    assert seat["modelUse"]["outputTokens"] > 0
    logs = {file.name: file.read_text() for file in (tmp_path / "match/seat1/logs").iterdir()}
    chosen = re.findall(r'^< 200 .*\\"action\\": ?\\"(\w+)', logs["prompts.log"], re.MULTILINE)
    played = re.findall(r'^< \{"action": "(\w+)', logs["transcript.log"], re.MULTILINE)
    assert chosen == played != []
    assert ('"messages"' in logs["prompts.log"]) == bool(choice)

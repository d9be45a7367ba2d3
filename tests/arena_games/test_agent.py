"""The starter agent, run as a program against the games' own referee and the mock provider."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from arena_games.agent.recipe import Recipe, agent_files
from arena_games.catalog import find_game
from arena_games.json_games.referee import hello, read_move, turn
from arena_games.market_clash.rules import MarketClash
from arena_games.mind_siege.rules import MindSiege
from arena_games.missile_combat.rules import MissileCombat
from arena_games.openspiel.rules import OpenSpiel
from arena_games.poker.rules import Poker
from arena_games.textarena.rules import TextArena
from arena_games.writing_contest.rules import WritingContest
from model_gateway.calls import vetted

from tests.support.command_line import arenactl, assert_one_line
from tests.support.json_games import new_game
from tests.support.models import use_of
from tests.support.providers import MockProvider, Reply

STRATEGY = "Shoot first, and ask no questions."
SCANS = [
    f"scan_{name}"
    for name in ("self", "opponent", "terrain", "wind", "projectiles", "jars", "events", "shots")
]
APIS = [("anthropic", None), ("openai", None), ("openai", {"api": "chat"}), ("gemini", None)]
PLAN = {"notes": "They hide.", "plan": [{"do": "fire", "cell": [3, 4.0], "mass": None}], "repeat": True}


@pytest.fixture
def provider():
    with MockProvider() as provider:
        yield provider


@pytest.fixture
def start(provider, tmp_path):
    """Gives the agent's way to answer its game's present turn, with a move that the referee accepts."""

    def start(game, api="anthropic", choice=None, **variables):
        for name, content in agent_files(find_game(game.name), Recipe(api, "small", STRATEGY)).items():
            (tmp_path / name).write_bytes(content)
        (tmp_path / "data").mkdir(exist_ok=True)
        if choice:
            (tmp_path / "agent.json").write_text(json.dumps({"provider": api, "model": "small", **choice}))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-S", tmp_path / "run.py"]
        agent = stack.enter_context(subprocess.Popen(command, env=provider.environment | variables, **pipes))

        def exchange(line):
            print(line, file=agent.stdin, flush=True)
            while (reply := agent.stdout.readline()).startswith("@"):
                answer.asides.append(reply.rstrip())
            return reply

        def answer(thinking_seconds=None, advice=None):
            if advice:
                print(json.dumps({"type": "advice", "text": advice}), file=agent.stdin)
            line = exchange(turn(game, 1, thinking_seconds))
            read_move(game, 1, line)
            return json.loads(line)

        answer.asides = []
        assert exchange(hello(game, 1)) == "{}\n"
        return answer

    with ExitStack() as stack:
        yield start


def prefix_of(request):
    body = request.body
    own_field = body.get("system") or body.get("systemInstruction") or body.get("instructions")
    return json.dumps(own_field or body["messages"][0])


def is_last_round(request):
    return "This is the last round" in json.dumps(request.body)


def scanning_while_it_can(request):
    return Reply(calls=[("play", PLAN)] if is_last_round(request) else [(name, {}) for name in SCANS])


def folding(request):
    return Reply(calls=[("play", {"action": "fold", "notes": "Weak\nhand."})])


@pytest.mark.parametrize(("api", "choice"), APIS)
def test_it_scans_for_four_rounds_and_must_then_plan_with_the_same_prefix_and_tools(
    start, provider, api, choice
):
    provider.script = scanning_while_it_can
    game = new_game(MissileCombat, moveSeconds=100)
    answer, plans = start(game, api, choice), []
    while len(plans) < 2:
        plans += filter(None, [answer()])
        game.play({})

    assert plans == [{"plan": [{"do": "fire", "at": [3, 4]}], "repeat": True}] * 2
    requests = provider.requests
    assert [is_last_round(request) for request in requests] == [False, False, False, False, True] * 2
    assert requests[0].path.endswith("/responses") == (api == "openai" and not choice)
    last = requests[4].body
    assert '"play"' in json.dumps(last.get("tool_choice") or last["toolConfig"])
    assert "changesAt" in json.dumps(last.get("contents") or last.get("input") or last["messages"][1:])
    assert "They hide." in json.dumps(requests[5].body)

    [prefix] = set(map(prefix_of, requests))
    assert all(words in prefix for words in (STRATEGY, "# Missile Combat"))
    assert ('"cache_control": {"type": "ephemeral"}' in prefix) == (api == "anthropic")
    assert len({json.dumps(request.body["tools"]) for request in requests}) == 1
    for request in requests:
        assert vetted("POST", request.path, json.dumps(request.body).encode()).model == "small"


def test_the_game_goes_on_while_it_thinks_and_a_scan_sees_the_present(start, provider):
    may_reply = threading.Event()

    def script(request):
        may_reply.wait(100)
        return Reply(calls=[("scan_self", {}) if len(provider.requests) == 1 else ("play", PLAN)])

    provider.script = script
    game = new_game(MissileCombat, moveSeconds="0.01")
    answer = start(game)
    for _ in range(5):
        game.play({})
        assert answer() == {}
    may_reply.set()
    while not answer():
        pass
    [result] = provider.requests[1].body["messages"][-1]["content"]
    assert json.loads(result["content"])["tick"] == 5


ORDER = {"side": "buy", "price": 9000, "size": 2}
MOVES = {
    MissileCombat: ({"plan": [{"do": "goto"}]}, {"plan": [{"do": "shield"}]}),
    Poker: ({"action": "raise"}, {"action": "raise", "to": 300}),
    MarketClash: ({"orders": [ORDER | {"price": -1}]}, {"orders": [ORDER], "cancel": "all"}),
    OpenSpiel: ({"action": 99}, {"action": 3}),
    TextArena: ({"action": "[4]" * 400}, {"action": "The centre: [4]"}),
}


@pytest.mark.parametrize("rules", MOVES)
def test_an_illegal_move_is_sent_back_and_a_spent_budget_loses_no_game(start, provider, rules):
    illegal, legal = MOVES[rules]
    replies = [Reply(), Reply(calls=[("play", illegal)]), Reply(calls=[("play", legal)]), Reply(402)]
    provider.script = lambda request: replies[len(provider.requests) - 1]
    answer = start(new_game(rules, moveSeconds=100))

    assert answer() == legal
    assert "Error: " in json.dumps(provider.requests[2].body["messages"][-1])
    assert len([move for _ in range(45) if (move := answer()) and move != legal]) >= 2
    assert len(provider.requests) == 4


def test_a_model_that_cannot_be_forced_is_asked(start, provider):
    played = Reply(calls=[("play", {"action": "fold"})])
    provider.script = lambda request: played if request.body["tool_choice"]["type"] == "auto" else Reply(400)
    assert start(new_game(Poker, moveSeconds=100))() == {"action": "fold"}


@pytest.mark.parametrize(("api", "choice"), APIS)
def test_after_a_reply_that_is_too_long_it_asks_for_a_shorter_one_and_says_so(
    start, provider, capfd, api, choice
):
    provider.script = lambda request: folding(request) if provider.requests[1:] else Reply(is_too_long=True)
    assert start(new_game(Poker, moveSeconds=100), api, choice)() == {"action": "fold"}
    assert "Think less" in json.dumps(provider.requests[1].body)
    assert "Asking for a shorter one" in capfd.readouterr().err


def test_a_server_without_responses_is_asked_for_chat_completions(start, provider):
    provider.script = lambda request: Reply(404) if "responses" in request.path else folding(request)
    answer = start(new_game(Poker, moveSeconds=100), "openai", {"fields": {"top_k": 5}})

    assert [answer(), answer()] == [{"action": "fold"}] * 2
    assert [each.path for each in provider.requests] == ["/v1/responses", *["/v1/chat/completions"] * 2]
    assert (provider.requests[-1].body["tool_choice"], provider.requests[-1].body["top_k"]) == ("required", 5)


def test_it_notes_why_it_moves_and_admits_a_fallback(start, provider):
    provider.script = lambda request: Reply(402) if provider.requests[1:] else folding(request)
    answer = start(new_game(Poker, moveSeconds=100))
    answer(), answer()
    assert answer.asides == ["@note Weak hand.", "@fallback"]


def test_advice_goes_ahead_of_its_next_plan_and_leaves_the_prefix_alone(start, provider):
    provider.script = folding
    answer = start(new_game(Poker, moveSeconds=100))
    answer(), answer(advice="Bluff more.")

    before, after = (request.body["messages"][0]["content"] for request in provider.requests)
    assert "Bluff" not in before
    assert after.startswith('{"adviceFromYourAuthor":["Bluff more."]')
    assert len(set(map(prefix_of, provider.requests))) == 1


def test_it_resumes_its_notes_after_a_restart_and_not_in_another_match(start, provider):
    provider.script = folding
    game = new_game(Poker, moveSeconds=100)
    start(game, RESTARTS="0", RESTARTS_LEFT="1")(advice="Bluff more.")
    start(game, RESTARTS="1", RESTARTS_LEFT="0")()
    start(game, RESTARTS="0", RESTARTS_LEFT="1")()

    _, resumed, fresh = (json.loads(request.body["messages"][0]["content"]) for request in provider.requests)
    assert (resumed["yourNotes"], resumed["adviceFromYourAuthor"]) == ("Weak\nhand.", ["Bluff more."])
    assert (fresh["yourNotes"], "adviceFromYourAuthor" in fresh) == ("", False)


@pytest.mark.slow
def test_one_from_init_plays_with_the_keys_of_the_environment(provider, tmp_path):
    provider.script = scanning_while_it_can
    (tmp_path / "plan.txt").write_text(STRATEGY)
    init = ("init", "Talker", "--game=missile-combat", "--agent", "--provider=gemini", "--strategy=plan.txt")
    assert_one_line(arenactl(*init, cwd=tmp_path), 2, "--model")
    assert arenactl(*init, "--model=small", cwd=tmp_path).returncode == 0

    checked = arenactl("check", "Talker", "--game=missile-combat", cwd=tmp_path, **provider.environment)
    assert (checked.returncode, provider.requests) == (0, [])

    short = ("--game=missile-combat", "--set=maxTicks=5", "--set=moveSeconds=100", "--json")
    done = arenactl("play", "Talker", "Random", *short, cwd=tmp_path, **provider.environment)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["seats"][0]["modelUse"] == use_of(5).to_wire()
    assert STRATEGY in prefix_of(provider.requests[0])


def test_with_little_thinking_time_left_it_does_not_wait_for_a_slow_model(start, provider):
    may_reply = threading.Event()
    provider.script = lambda request: may_reply.wait(600) and Reply()
    answer = start(new_game(Poker, moveSeconds=86_400))
    assert "action" in answer(thinking_seconds=1)
    may_reply.set()


def started_with(folder, name, content):
    """Its first call's prompt, which it prints in place of playing, or its last words."""
    for file, text in agent_files(find_game("poker"), Recipe("openai", "small")).items():
        (folder / file).write_bytes(content if file == name else text)
    program = "import mind; print(ascii(mind.Mind({}, dict)._prefix))"
    done = subprocess.run([sys.executable, "-S", "-c", program], cwd=folder, capture_output=True, text=True)
    return done.stdout or done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_strategy_saved_on_windows_is_the_same_text(tmp_path, encoding):
    prompt = started_with(tmp_path, "strategy.md", "Café\r\nFold.".encode(encoding))
    assert prompt.endswith("# Your strategy\\n\\nCaf\\xe9\\nFold.'\n")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("strategy.md", "Café".encode("cp1252"), "strategy.md is not UTF-8"),
        ("agent.json", b'{"provider": "openai",\n"model": "small",}', "Line 2 of agent.json is not JSON"),
        ("agent.json", b"[]", "agent.json needs a model"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, words):
    [line] = started_with(tmp_path, name, content).splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("rules", "settings", "wrong", "right"),
    [
        (MindSiege, {}, {"answers": [3]}, {"answers": [3, 6]}),
        (WritingContest, {"judge": "none"}, {"entry": "x" * 1201}, {"entry": "One.\nTwo."}),
    ],
)
def test_too_few_answers_or_too_long_an_entry_is_sent_back(provider, start, rules, settings, wrong, right):
    moves = iter([wrong, right])
    provider.script = lambda request: Reply(calls=[("play", next(moves))])
    assert start(new_game(rules, **settings))() == right

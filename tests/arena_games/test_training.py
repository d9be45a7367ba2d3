import json
import runpy
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, seed_test

from arena_core.errors import InputError
from arena_games.training import aec_env, demonstrations, gym_env, parallel_env
from arena_games.training.games import Trainable

from tests.support.json_games import example, play
from tests.support.outside import REPOSITORY

SHORT = {"missile-combat": {"maxTicks": 60}, "poker": {"hands": 6}, "market-clash": {"steps": 20}}
STRONG = {"missile-combat": "Hunter", "poker": "Shark", "market-clash": "Analyst"}

each_game = pytest.mark.parametrize("game", SHORT)


def any_legal(info, rng):
    return rng.choice(np.flatnonzero(info["action_mask"]))


def replay_of(game, bots, folder):
    played = play(Trainable(game).rules, bots, seed=5, **SHORT[game])
    (folder / "replay").write_text(played.end.replay)
    return folder / "replay", played.end


@each_game
@pytest.mark.filterwarnings("ignore:Environment has not defined a render")
def test_pettingzoo_accepts_it(game):
    api_test(aec_env(game, SHORT[game]), num_cycles=80)
    seed_test(lambda: aec_env(game, SHORT[game]), num_cycles=30)
    if game != "poker":
        parallel_api_test(parallel_env(game, SHORT[game]), num_cycles=80)


@each_game
def test_gymnasium_accepts_it(game):
    check_env(gym_env(game, example(game, "Random"), SHORT[game]))


@each_game
def test_an_episode_is_the_match_of_its_seed_and_its_replay_gives_the_choices_back(game, tmp_path):
    trainable, opponent, rng = Trainable(game), example(game, STRONG[game]), np.random.default_rng(1)
    encoding, seen, chosen, rewards = trainable.encoding, [], [], []
    with gym_env(game, STRONG[game], SHORT[game], seat=2) as env:
        (observation, info), is_over = env.reset(seed=5), False
        while not is_over:
            seen.append(observation), chosen.append(any_legal(info, rng))
            observation, reward, is_over, _, info = env.step(chosen[-1])
            rewards.append(reward)
    choices = iter(chosen)

    def learner(turn):
        legal = encoding.legal(turn)
        return encoding.move(turn, next(choices) if sum(legal) > 1 else legal.index(True))

    file, end = replay_of(game, [opponent, learner], tmp_path)
    rows = demonstrations(game, [file])
    own = rows["seats"] == 2

    assert info["winner"] == (end.winner or 0)
    assert np.sign(round(sum(rewards), 6)) == {None: 0, 1: -1, 2: 1}[end.winner]
    np.testing.assert_array_equal(rows["observations"][own], seen)
    assert rows["masks"][np.arange(len(own)), rows["actions"]].all()
    # `goto` comes back as the step that it took, and equal raises as the first of them.
    names = [encoding.ACTIONS[action] for action in chosen]
    same = [found == action for found, action in zip(rows["actions"][own], chosen, strict=True)]
    assert [
        name for name, is_same in zip(names, same, strict=True) if not is_same and "goto" not in name
    ] == []


@each_game
def test_any_action_is_played_and_one_seat_gains_what_the_other_loses(game):
    env, rng, totals = aec_env(game, SHORT[game]), np.random.default_rng(2), {"seat_1": 0, "seat_2": 0}
    env.reset(seed=3)
    for agent in env.agent_iter():
        _, reward, is_over, _, _ = env.last()
        totals[agent] += reward
        env.step(None if is_over else rng.integers(env.action_space(agent).n))

    assert totals["seat_1"] == pytest.approx(-totals["seat_2"])
    assert totals["seat_1"] != 0


@each_game
def test_the_examples_bot_plays_on_the_standard_library_alone(game, tmp_path):
    trainable, rng = Trainable(game, SHORT[game]), np.random.default_rng(0)
    count, favourite = len(trainable.encoding.ACTIONS), 1
    hidden = rng.normal(size=(4, *trainable.shapes["numbers"])).tolist(), [0.0] * 4
    last = rng.normal(size=(count, 4)).tolist(), [99.0 * (action == favourite) for action in range(count)]
    runpy.run_path(REPOSITORY / "examples/training/pack.py")["pack"](game, [hidden, last], tmp_path / "T.zip")
    with zipfile.ZipFile(tmp_path / "T.zip") as archive:
        archive.extractall(tmp_path)
    rules = trainable.start(1).game
    turn = {"type": "turn", **rules.view(rules.movers[0])}

    said = subprocess.check_output(
        [sys.executable, "-ES", "run.py"],
        cwd=tmp_path,
        input=f'{{"type": "hello"}}\n{json.dumps(turn)}\n',
        text=True,
    )

    assert list(map(json.loads, said.splitlines())) == [{}, trainable.encoding.move(turn, favourite)]


MISTAKES = {
    "has no environment": lambda: aec_env("chess"),
    "take turns": lambda: parallel_env("poker"),
    "these settings": lambda: aec_env("poker", {"hands": -1}),
    "no seat 3": lambda: gym_env("poker", seat=3),
    "takes 2 bots": lambda: aec_env("missile-combat", seats=3),
    "take 2 opponents": lambda: gym_env("poker", ["Random"], seats=3),
    "no bot 'Nobody'": lambda: gym_env("poker", "Nobody"),
    "not a folder or a zip": lambda: gym_env("poker", __file__),
    "cannot be read": lambda: demonstrations("poker", __file__),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_explained(words):
    with pytest.raises(InputError, match=words):
        MISTAKES[words]()


def test_a_broken_opponent_stops_the_training(tmp_path):
    (tmp_path / "run.py").write_text("input()")
    with gym_env("poker", tmp_path) as env, pytest.raises(InputError, match="exited before"):
        env.reset()
    env = gym_env("market-clash", lambda turn: {"orders": 1})
    env.reset()
    with pytest.raises(InputError, match="illegal move"):
        env.step(0)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r"arena-operator\[train\]"):
        runpy.run_path(REPOSITORY / "arena_games/training/__init__.py")


def test_a_maskable_learner_is_given_the_turns_own_mask():
    with gym_env("poker", example("poker", "Random"), SHORT["poker"]) as env:
        _, info = env.reset(seed=1)
        assert list(env.unwrapped.action_masks()) == list(map(bool, info["action_mask"]))


@pytest.mark.parametrize("game", ["poker", "market-clash"])
@pytest.mark.filterwarnings("ignore:Environment has not defined a render")
def test_four_seats_train_and_gain_what_the_others_lose(game, tmp_path):
    api_test(env := aec_env(game, SHORT[game], seats=4), num_cycles=60)
    env.reset(seed=3)
    rng, totals = np.random.default_rng(2), dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        _, reward, is_over, _, info = env.last()
        totals[agent] += reward
        env.step(None if is_over else any_legal(info, rng))

    assert (len(set(totals.values())), sum(totals.values())) == (4, pytest.approx(0))
    assert f"seat_{info['winner']}" == max(totals, key=totals.get)
    file, _ = replay_of(game, [example(game, "Random")] * 4, tmp_path)
    assert set(demonstrations(game, file)["seats"]) == {1, 2, 3, 4}


def test_each_other_seat_has_its_own_opponent_and_a_reward_can_be_swapped():
    asked = set()

    def caller(name):
        return lambda turn: asked.add((name, turn["seat"])) or {"action": "call"}

    def hands_begun(gain, before, after, info):
        return after["hand"] - before["hand"]

    env = gym_env("poker", [caller("a"), caller("b")], {"hands": 6}, seat=2, seats=3, reward=hands_begun)
    env.reset(seed=1)
    total, is_over = 0, False
    while not is_over:
        _, reward, is_over, _, _ = env.step(1)
        total += reward
    assert (asked, total) == ({("a", 1), ("b", 3)}, 5)

import json
import zlib
from base64 import b64decode

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from arena_core.errors import InputError
from arena_games.atari import encoding
from arena_games.atari.console import MODES_FOR_TWO
from arena_games.atari.rules import Atari, Move
from arena_games.json_games.referee import read_typed
from arena_games.training import demonstrations, gym_env, parallel_env

from tests.support.command_line import arenactl
from tests.support.json_games import TIMEOUT, example, new_game, play

RANDOM, BOXER = example("atari", "Random"), example("atari", "Boxer")


@pytest.mark.parametrize("seats", [1, 2])
def test_a_seed_plays_the_same_game_and_another_seed_does_not(seats):
    first, again, other = (play(Atari, [RANDOM] * seats, seed, maxSteps=60).end.replay for seed in (1, 1, 2))
    assert first == again
    assert json.loads(first)["frames"] != json.loads(other)["frames"]


def test_boxer_beats_random_from_either_corner_and_one_seat_gets_a_score():
    assert play(Atari, [BOXER, RANDOM], maxSteps=300).end.winner == 1
    assert play(Atari, [RANDOM, BOXER], maxSteps=300).end.winner == 2
    assert play(Atari, [RANDOM], rom="space_invaders", maxSteps=300).end.scores[0] > 0


def test_a_late_bot_keeps_its_joystick_and_does_not_lose():
    answers = iter([{"action": 3}, TIMEOUT, TIMEOUT, {}])
    played = play(Atari, [lambda turn: next(answers), RANDOM], maxSteps=4)
    assert (played.end.reason, played.heard[1][-1]["action"]) == ("StepLimit", 3)
    assert read_typed(new_game(Atari), 1, "Up right fire") == Move(action=14)


def test_the_frames_add_up_to_the_screens_that_the_bots_saw():
    played = play(Atari, [RANDOM], rom="seaquest", observation="both", maxSteps=70)
    frames, colours, screen = json.loads(played.end.replay)["frames"], {}, 0
    for frame, turn in zip(frames, played.heard[1][1:], strict=True):
        content = np.frombuffer(zlib.decompress(b64decode(frame.get("screen") or frame["changes"])), np.uint8)
        screen, colours = (content, {}) if "screen" in frame else (screen ^ content, colours)
        colours |= {int(number): bytes.fromhex(rgb) for number, rgb in frame.get("colours", {}).items()}
        shades = {number: (299 * r + 587 * g + 114 * b) // 1000 for number, (r, g, b) in colours.items()}

        assert encoding.picture(turn) == (210, 160, bytes(map(shades.get, screen.tolist())))
        assert len(turn["memory"]) == 128


@pytest.mark.parametrize(
    ("seats", "rom", "words"),
    [
        (2, "breakout", "is for one bot"),
        (1, "joust", "alone"),
        (1, "doom", "no ROM doom"),
        (1, "../x", "rom:"),
    ],
)
def test_what_cannot_be_played_is_refused(seats, rom, words):
    assert words in play(Atari, [RANDOM] * seats, rom=rom).end.message


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("arena_games.atari.console.find_spec", lambda name: None)
    assert "extra `atari`" in play(Atari, []).end.message
    with pytest.raises(InputError, match="extra `atari`"):
        gym_env("atari")


@pytest.mark.slow
def test_a_missing_rom_gets_one_line(tmp_path):
    done = arenactl("play", "Random", "--game", "atari", cwd=tmp_path, ALE_ROMS_DIR=tmp_path)
    assert done.returncode == 2
    assert "The ROM boxing is missing" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("rom", MODES_FOR_TWO)
def test_in_every_game_for_two_each_joystick_counts(rom):
    def memory_after(*bots):
        return play(Atari, bots, rom=rom, maxSteps=200).heard[1][-1]["memory"]

    both, idle = memory_after(RANDOM, RANDOM), lambda turn: {}
    assert memory_after(idle, RANDOM) != both != memory_after(RANDOM, idle)


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["memory", "pixels", "both"])
def test_gymnasium_accepts_it(observation):
    check_env(gym_env("atari", settings={"rom": "pong", "observation": observation, "maxSteps": 20}, seats=1))


def test_a_replay_gives_demonstrations_with_what_training_would_have_seen(tmp_path):
    (tmp_path / "replay").write_text(play(Atari, [BOXER, RANDOM], 4, maxSteps=20).end.replay)
    shown = demonstrations("atari", tmp_path / "replay", "both")
    env = parallel_env("atari", {"observation": "both"})
    seen, _ = env.reset(seed=4)
    for step in range(20):
        np.testing.assert_array_equal(seen["seat_1"]["pixels"], shown["pixels"][2 * step])
        np.testing.assert_array_equal(seen["seat_2"]["numbers"], shown["observations"][2 * step + 1])
        seen, *_ = env.step(dict(zip(env.agents, shown["actions"][2 * step :], strict=False)))

    assert demonstrations("atari", tmp_path / "replay")["observations"].shape == (40, 129)

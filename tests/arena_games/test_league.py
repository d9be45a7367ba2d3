"""The league example without its learner, which needs PyTorch. `make league` runs the whole of it."""

import sys
from collections import Counter
from importlib import import_module

import numpy as np
import pytest

from arena_games.training.games import Trainable

from tests.support.outside import REPOSITORY

PLAN = {"game": "market-clash", "settings": ["steps=20"], "seats": 2}
HOLD, BUY_20, SELL_20, SHARES = 0, 2, 4, 3


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "examples/training")
    yield import_module
    for name in ("pack", "pool", "ratings", "rewards"):
        sys.modules.pop(name, None)


def snapshot(example, pool, folder, steps, action):
    trainable = Trainable(PLAN["game"])
    biases = [99.0 * (each == action) for each in range(len(trainable.encoding.ACTIONS))]
    weights = np.zeros((len(biases), *trainable.shapes["numbers"]))
    weights[SELL_20, SHARES] = 9999  # One that buys sells again at once, and so loses the spread.
    example("pack").pack(PLAN["game"], [(weights.tolist(), biases)], folder / f"Step{steps}.zip")
    pool.add(f"Step{steps}")
    pool.steps = steps


def test_the_opponent_that_the_learner_does_not_beat_is_met_most_and_the_pool_resumes(example, tmp_path):
    pools = example("pool")
    pool = pools.Pool.resume(tmp_path, PLAN)
    snapshot(example, pool, tmp_path, 1, HOLD)
    env = pools.AgainstThePool(pool, tmp_path, 0, settings={"steps": 20}, reward=example("rewards").win)
    rewards = set()
    for seed in range(40):  # To hold beats Random, which pays fees, and ties with holding.
        env.reset(seed=seed)
        rewards |= {env.step(HOLD)[1] for _ in range(20)}
    chance = np.random.default_rng(0)
    drawn = Counter(pool.draw(chance) for _ in range(300))

    assert (pool.win_rates["Step1"], rewards >= {0, 1}, rewards <= {-1, 0, 1}) == (0.5, True, True)
    assert drawn["Step1"] > 1.5 * drawn["Random"] > 0
    pool.save(tmp_path)
    assert pools.Pool.resume(tmp_path, PLAN) == pool
    with pytest.raises(SystemExit, match="another --out"):
        pools.Pool.resume(tmp_path, PLAN | {"game": "poker"})


@pytest.mark.slow
def test_a_tournament_picks_the_best_snapshot_which_need_not_be_the_last(example, tmp_path):
    pool = example("pool").Pool(PLAN)
    snapshot(example, pool, tmp_path, 1, HOLD)
    snapshot(example, pool, tmp_path, 2, BUY_20)

    assert example("ratings").rate(pool, tmp_path, rounds=1) == "Step1"
    assert (tmp_path / "Best.zip").read_bytes() == (tmp_path / "Step1.zip").read_bytes()
    assert (tmp_path / "ratings.png").read_bytes().startswith(b"\x89PNG")

"""Trains by self-play against a growing pool of the learner's own snapshots. Run it again to go on."""

import argparse
import runpy
from functools import partial
from pathlib import Path

import torch
from learner import ENVIRONMENTS, STEPS_EACH, layers_of, new_learner
from pack import pack
from pool import AgainstThePool, Pool
from ratings import rate
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

from arena_core.errors import ExplainedError


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--game", default="missile-combat", help="or poker, market-clash or atari")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of the game"
    )
    parser.add_argument("--seats", type=int, default=2, help="in each match")
    parser.add_argument("--steps", type=int, default=40_000, help="how many choices to learn from, in all")
    parser.add_argument(
        "--every", type=int, default=4 * ENVIRONMENTS * STEPS_EACH, help="steps between snapshots"
    )
    parser.add_argument("--reward", default="shaped", help="a function of rewards.py, or FILE.py:FUNCTION")
    parser.add_argument("--rounds", type=int, default=2, help="of the tournament between snapshots")
    parser.add_argument("--seed", type=int, default=0, help="decides the games and the first weights")
    parser.add_argument("--out", type=Path, default=Path("league"), help="the folder for all that it makes")
    options = parser.parse_args()
    if min(options.steps, options.every, options.rounds) < 1 or options.seats < 2:
        parser.error("--steps, --every and --rounds must be 1 or more, and --seats 2 or more.")
    file, _, name = options.reward.rpartition(":")
    file = file or Path(__file__).with_name("rewards.py")
    if not (Path(file).is_file() and callable(reward := runpy.run_path(str(file)).get(name))):
        parser.error(f"{file} has no function {name}. Check --reward.")
    options.reward = reward
    return options


def train(pool: Pool, options: argparse.Namespace) -> None:
    folder, seed = options.out, options.seed + pool.steps  # A league that goes on does not repeat its games.
    settings = dict(setting.partition("=")[::2] for setting in options.set)
    new_env = partial(
        AgainstThePool, pool, folder, settings=settings, seats=options.seats, reward=options.reward
    )
    envs = DummyVecEnv([partial(new_env, seed + number) for number in range(ENVIRONMENTS)])
    if pool.steps:
        torch.set_num_threads(1)
        model = PPO.load(folder / f"checkpoint-{pool.steps}.zip", envs, "cpu", seed=seed)
    else:
        model = new_learner(envs, seed)
    while pool.steps < options.steps:
        model.learn(min(options.every, options.steps - pool.steps), reset_num_timesteps=False)
        earlier, pool.steps = pool.steps, model.num_timesteps
        rates = ", ".join(f"{name} {rate:.0%}" for name, rate in pool.win_rates.items())
        print(f"After {pool.steps} steps it lately wins against {rates}", flush=True)
        pack(options.game, layers_of(model), folder / f"Step{pool.steps}.zip")
        model.save(folder / f"checkpoint-{pool.steps}.zip")
        pool.add(f"Step{pool.steps}")
        pool.save(folder)  # Last, so that it never names a file that is missing.
        (folder / f"checkpoint-{earlier}.zip").unlink(missing_ok=True)


def main() -> None:
    options = read_options()
    pool = Pool.resume(options.out, {"game": options.game, "settings": options.set, "seats": options.seats})
    try:
        train(pool, options)
    except ExplainedError as error:
        raise SystemExit(str(error)) from error
    print(f"The best is {rate(pool, options.out, options.rounds)}. See {options.out / 'ratings.png'}.")
    print(f"Next: arenactl compare {options.out / 'Best.zip'} Random --game {options.game}")


if __name__ == "__main__":
    main()

"""Trains a small policy with PPO, and packs it as a Bot Zip."""

import argparse
from pathlib import Path

from learner import ENVIRONMENTS, layers_of, new_learner
from pack import pack
from stable_baselines3.common.env_util import make_vec_env

from arena_games.training import gym_env


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--game", default="missile-combat", help="or poker, or market-clash")
    parser.add_argument("--opponent", default="Random", help="an example bot, or a bot's folder or zip")
    parser.add_argument("--steps", type=int, default=40_000, help="how many choices to learn from")
    parser.add_argument("--seed", type=int, default=0, help="decides the games and the first weights")
    parser.add_argument("--out", type=Path, default=Path("Trained.zip"), help="the Bot Zip to write")
    options = parser.parse_args()

    envs = make_vec_env(lambda: gym_env(options.game, options.opponent), ENVIRONMENTS, options.seed)
    try:
        model = new_learner(envs, options.seed, verbose=1).learn(options.steps, log_interval=2)
    finally:
        envs.close()

    pack(options.game, layers_of(model), options.out)
    print(f"Next: arenactl compare {options.out} Random --game {options.game}")


if __name__ == "__main__":
    main()

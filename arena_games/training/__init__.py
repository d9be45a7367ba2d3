"""The games as environments for reinforcement learning.

These names are public: see docs/reference/training.md.
"""

from importlib.util import find_spec

if _missing := [name for name in ("gymnasium", "numpy", "pettingzoo") if not find_spec(name)]:
    raise ModuleNotFoundError(
        f"Training needs the `train` extra, but {_missing[0]} is not installed. "
        "Run: pip install 'arena-operator[train]'",
        name=_missing[0],
    )

from arena_games.training.all_seats import aec_env, parallel_env
from arena_games.training.games import encoding_file
from arena_games.training.imitation import demonstrations
from arena_games.training.one_seat import gym_env

__all__ = ["aec_env", "demonstrations", "encoding_file", "gym_env", "parallel_env"]

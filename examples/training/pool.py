"""The league's opponents: Random, and each snapshot of the learner. The harder one is, the more it is met."""

import json
import runpy
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self
from zipfile import ZipFile

import numpy as np
from gymnasium import Wrapper

from arena_games.catalog import find_game
from arena_games.training import encoding_file, gym_env

Json = dict[str, Any]
Player = Callable[[Json], Json]

FIRST = "Random"
MEMORY = 0.9
"""How much of an opponent's record is left after another game against it."""
LEAST_WEIGHT = 0.02
"""So that no opponent is forgotten."""


@dataclass
class Pool:
    """With the learner's checkpoint of the same steps, this is all that a league needs to go on."""

    plan: Json
    """The options that must stay the same."""
    steps: int = 0
    win_rates: dict[str, float] = field(default_factory=lambda: {FIRST: 0.5})
    """The learner's lately, by opponent."""

    @classmethod
    def resume(cls, folder: Path, plan: Json) -> Self:
        file = folder / "league.json"
        pool = cls(**json.loads(file.read_bytes())) if file.exists() else cls(plan)
        if pool.plan != plan:
            raise SystemExit(f"{folder} has a league of {pool.plan}. Give those options, or another --out.")
        return pool

    def save(self, folder: Path) -> None:
        (draft := folder / "league.draft").write_text(json.dumps(asdict(self), indent=2))
        draft.replace(folder / "league.json")

    @property
    def snapshots(self) -> list[str]:
        return list(self.win_rates)[1:]

    def add(self, name: str) -> None:
        self.win_rates[name] = 0.5

    def draw(self, chance: np.random.Generator) -> str:
        weights = np.array([(1 - rate) ** 2 + LEAST_WEIGHT for rate in self.win_rates.values()])
        return str(chance.choice(list(self.win_rates), p=weights / weights.sum()))

    def record(self, name: str, points: float) -> None:
        self.win_rates[name] = MEMORY * self.win_rates[name] + (1 - MEMORY) * points


class AgainstThePool(Wrapper):
    """Draws the opponents anew for each episode, and tells the pool how it went."""

    def __init__(self, pool: Pool, folder: Path, seed: int, **options: Any) -> None:
        self._pool, self._folder, self._game = pool, folder, pool.plan["game"]
        self._chance = np.random.default_rng(seed)
        self._encoding = runpy.run_path(str(encoding_file(self._game)))
        self._players = {
            FIRST: runpy.run_path(str(find_game(self._game).example_bots[FIRST] / "run.py"))["choose"]
        }
        self._name = FIRST
        super().__init__(gym_env(self._game, lambda turn: self._players[self._name](turn), **options))

    def reset(self, **options: Any) -> Any:
        self._name = self._pool.draw(self._chance)
        if self._name not in self._players:
            self._players[self._name] = self._load(self._folder / f"{self._name}.zip")
        return super().reset(**options)

    def step(self, action: Any) -> Any:
        *_, is_over, _, info = outcome = super().step(action)
        if is_over:
            self._pool.record(self._name, float(info["winner"] == info["seat"]) if info["winner"] else 0.5)
        return outcome

    def _load(self, bot_zip: Path) -> Player:
        """It plays as run.py does, but with NumPy, which is far quicker."""
        with ZipFile(bot_zip) as archive:
            layers = [tuple(map(np.array, layer)) for layer in json.loads(archive.read("weights.json"))]
        observe, legal, move = (self._encoding[name] for name in ("observe", "legal", "move"))

        def play(turn: Json) -> Json:
            if sum(allowed := legal(turn)) == 1:
                return move(turn, allowed.index(True))
            numbers = np.array(observe(turn))
            for depth, (weights, biases) in enumerate(layers):
                numbers = weights @ (np.tanh(numbers) if depth else numbers) + biases
            return move(turn, int(np.argmax(numbers + self._chance.gumbel(size=len(numbers)))))

        return play

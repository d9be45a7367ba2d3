"""A game of PettingZoo. Seat 1 is the first of its `possible_agents`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, field_validator

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, IllegalMoveError, Rules, SeatCountError, Settings
from arena_games.json_games.standings import ending_by_score
from arena_games.pettingzoo import environments, library


class ZooSettings(Settings):
    env: str
    max_steps: Annotated[int, Field(ge=1, le=2000)]

    @field_validator("env")
    @classmethod
    def _plays(cls, name: str) -> str:
        library.check(name)
        return name


class Move(Model):
    action: int


class PettingZoo(Rules[ZooSettings, Move]):
    name = "pettingzoo"
    how_to_move = "Give the number of a legal action."
    settings_model = ZooSettings
    move_model = Move

    def __init__(self, seed: int, settings: ZooSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        self._entry = library.GAMES[settings.env]
        if seat_count not in self._entry.seat_counts:
            raise SeatCountError.of(settings.env, self._entry.seat_counts, seat_count)
        self._env = environments.start(settings.env, seed, seat_count)
        self._agents = dict(zip(self.seats, self._env.agents, strict=True))
        self._last_moves: Mapping[int, Move] = {}
        self._is_at_limit = False
        self.step = 0

    @property
    def movers(self) -> tuple[int, ...]:
        agents = [] if self._is_at_limit else self._env.movers
        return tuple(seat for seat, agent in self._agents.items() if agent in agents)

    def view(self, seat: int) -> Message:
        seen, mask = self._env.observe(self._agents[seat]), self._mask(seat)
        return {
            "env": self.settings.env,
            "agent": self._agents[seat],
            "step": self.step,
            "observation": _as_json(seen["observation"] if isinstance(seen, dict) else seen),
            "actionMask": mask,
            "legal": [action for action, is_legal in enumerate(mask) if is_legal],
            "score": self.scores()[seat],
        }

    def check(self, seat: int, move: Move) -> None:
        if not self._is_legal(seat, move.action):
            raise IllegalMoveError("action must be one of those in `legal`")

    def play(self, moves: Mapping[int, Move]) -> None:
        self._env.step({self._agents[seat]: move.action for seat, move in moves.items()})
        self._last_moves = moves
        self.step += 1
        self._is_at_limit = self.step >= self.settings.max_steps and bool(self._env.movers)
        # Or a seat that has lost could draw by never passing.
        while self._is_at_limit and self._entry.pass_action is not None and self._env.movers:
            self._env.step(dict.fromkeys(self._env.movers, self._entry.pass_action))

    def frame(self) -> Message:
        return self.full_frame() if self._entry.hides_nothing else {"env": self.settings.env}

    def full_frame(self) -> Message:
        picture, moves = self._entry.picture, self._last_moves
        return {
            "env": self.settings.env,
            "text": picture(self._env.game.unwrapped) if picture else "",
            "actions": [moves[seat].action if seat in moves else None for seat in self.seats],
            "scores": list(self.scores().values()),
        }

    def scores(self) -> dict[int, float]:
        return {seat: self._env.totals[agent] for seat, agent in self._agents.items()}

    def teams(self) -> list[int] | None:
        return [1] * len(self.seats) if self._entry.is_cooperative and len(self.seats) > 1 else None

    def default_move(self, seat: int) -> Move:
        idle = self._entry.idle_action
        return Move(
            action=idle if idle is not None and self._is_legal(seat, idle) else self._mask(seat).index(1)
        )

    def ending(self, names: Sequence[str]) -> Ending:
        return ending_by_score(
            self.settings.env, self.scores(), names, self.step if self._is_at_limit else None
        )

    def _is_legal(self, seat: int, action: int) -> bool:
        mask = self._mask(seat)
        return 0 <= action < len(mask) and mask[action] == 1

    def _mask(self, seat: int) -> list[int]:
        agent = self._agents[seat]
        size = int(self._env.game.action_space(agent).n)
        if seat not in self.movers:  # The poker games would give it the mover's.
            return [0] * size
        seen = self._env.observe(agent)
        return list(_as_json(seen["action_mask"])) if isinstance(seen, dict) else [1] * size


def _as_json(numbers: Any) -> Any:
    import numpy

    array = numpy.asarray(numbers)
    return (array.astype(int) if array.dtype == bool else array).tolist()

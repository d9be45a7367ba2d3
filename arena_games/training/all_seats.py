"""PettingZoo environments, in which the learner plays every seat."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from gymnasium.spaces import Discrete, Space
from pettingzoo import AECEnv, ParallelEnv  # type: ignore[import-untyped]
from pettingzoo.utils import parallel_to_aec  # type: ignore[import-untyped]

from arena_core.errors import InputError
from arena_games.dialogue import Message
from arena_games.training.games import SEEDS, Changes, Episode, Observation, Trainable, running

T = TypeVar("T")


def parallel_env(
    game: str, settings: Changes | None = None, seats: int = 2
) -> "ParallelEnv[str, Observation, int]":
    """A game in which all seats move at once."""
    trainable = Trainable(game, settings, seats)
    if not trainable.is_simultaneous:
        raise InputError("TurnBased", f"In {game} the seats take turns. Use aec_env() instead.")
    return _AtOnce(trainable)


def aec_env(game: str, settings: Changes | None = None, seats: int = 2) -> "AECEnv[str, Observation, int]":
    """Any game, one seat at a time. Where they move at once, none sees an earlier one's move."""
    trainable = Trainable(game, settings, seats)
    return parallel_to_aec(_AtOnce(trainable)) if trainable.is_simultaneous else _InTurns(trainable)


class _AllSeats:
    def __init__(self, game: Trainable) -> None:
        self.metadata = {"name": game.folder.name, "render_modes": []}
        self.render_mode = None
        self._seats = {f"seat_{seat}": seat for seat in game.seats}
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: game.observation_space() for agent in self._seats}
        self.action_spaces = {agent: game.action_space() for agent in self._seats}
        self._game = game
        self._seeds = np.random.default_rng()
        self._episode: Episode | None = None

    def observation_space(self, agent: str) -> Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def _start(self, seed: int | None) -> Episode:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.agents = list(self._seats)
        self._episode = self._game.start(int(self._seeds.integers(SEEDS) if seed is None else seed))
        return self._episode


class _AtOnce(_AllSeats, ParallelEnv[str, Observation, int]):  # type: ignore[misc]
    def reset(
        self, seed: int | None = None, options: Message | None = None
    ) -> tuple[dict[str, Observation], dict[str, Message]]:
        episode = self._start(seed)
        return _by_agent(episode, episode.observation), _by_agent(episode, episode.info)

    def step(self, actions: dict[str, int]) -> tuple[dict[str, Any], ...]:
        episode = running(self._episode)
        episode.play({seat: episode.move(seat, actions[agent]) for agent, seat in self._seats.items()})
        is_over = not episode.game.movers
        self.agents = [] if is_over else self.agents
        ended, cut_short = dict.fromkeys(self._seats, is_over), dict.fromkeys(self._seats, False)
        observations = _by_agent(episode, episode.observation)
        rewards = _by_agent(episode, episode.collect_reward)
        return observations, rewards, ended, cut_short, _by_agent(episode, episode.info)


class _InTurns(_AllSeats, AECEnv[str, Observation, int]):  # type: ignore[misc]
    def reset(self, seed: int | None = None, options: Message | None = None) -> None:
        self._cumulative_rewards = dict.fromkeys(self._seats, 0.0)
        self.truncations = dict.fromkeys(self._seats, False)
        self._settle(self._start(seed))

    def observe(self, agent: str) -> Observation:
        return (self._episode or running(None)).observation(self._seats[agent])

    def step(self, action: int) -> None:
        if self._episode and self.agents and self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        episode, seat = running(self._episode), self._seats[self.agent_selection]
        episode.play({seat: episode.move(seat, action)})
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._settle(episode)

    def _settle(self, episode: Episode) -> None:
        movers = episode.game.movers
        self.agent_selection = f"seat_{movers[0] if movers else 1}"
        self.terminations = dict.fromkeys(self._seats, not movers)
        self.rewards, self.infos = (
            _by_agent(episode, episode.collect_reward),
            _by_agent(episode, episode.info),
        )
        self._accumulate_rewards()


def _by_agent(episode: Episode, of_seat: Callable[[int], T]) -> dict[str, T]:
    return {f"seat_{seat}": of_seat(seat) for seat in episode.game.seats}

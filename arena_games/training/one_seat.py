"""The Gymnasium environment, in which the learner has one seat and opponents have any others."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any, cast

import numpy as np
from gymnasium import Env
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from arena_core.errors import InputError
from arena_games.dialogue import Message
from arena_games.training.games import SEEDS, Changes, Episode, Observation, Trainable, running
from arena_games.training.opponents import Choice, Opponent

Reward = Callable[[float, Message, Message, Message], float]
"""From the game's own reward, the seat's turns before and after a step, and `info`."""


def gym_env(
    game: str,
    opponent: Choice | Sequence[Choice] = "Random",
    settings: Changes | None = None,
    seat: int | None = None,
    seats: int = 2,
    reward: Reward | None = None,
) -> Env[Observation, np.int64]:
    """An opponent is an example bot's name, a bot's folder or zip, or a function from a turn to a move.

    A list has one for each other seat. Unless it is given, the learner's seat is drawn for each episode.
    """
    trainable = Trainable(game, settings, seats)
    if seat not in (None, *trainable.seats):
        raise InputError(
            "BadSeat", f"There is no seat {seat!r}. Give one from 1 to {seats}, or None for any."
        )
    is_list = isinstance(opponent, Sequence) and not isinstance(opponent, str)
    choices = list(cast(Sequence[Choice], opponent)) if is_list else [cast(Choice, opponent)] * (seats - 1)
    if len(choices) != seats - 1:
        raise InputError("BadSeat", f"{seats} seats take {seats - 1} opponents. Give that many, or just one.")
    env = _OneSeat(trainable, choices, seat, reward)
    arguments = {"game": game, "opponent": opponent, "settings": settings, "seat": seat}
    env.spec = EnvSpec(
        f"arena/{game}", f"{__name__}:gym_env", kwargs=arguments | {"seats": seats, "reward": reward}
    )
    return env


class _OneSeat(Env[Observation, np.int64]):
    def __init__(
        self, game: Trainable, choices: Sequence[Choice], seat: int | None, reward: Reward | None
    ) -> None:
        self.observation_space, self.action_space = game.observation_space(), game.action_space()
        with ExitStack() as stack:
            self._opponents = [stack.enter_context(closing(Opponent(each, game.folder))) for each in choices]
            self._stack = stack.pop_all()
        self._game, self._reward = game, reward
        self._fixed_seat, self._seat = seat, seat or 1
        self._episode: Episode | None = None

    def reset(
        self, *, seed: int | None = None, options: Message | None = None
    ) -> tuple[Observation, Message]:
        super().reset(seed=seed)
        self._seat = self._fixed_seat or int(self.np_random.choice(self._game.seats))
        self._episode = episode = self._game.start(
            int(self.np_random.integers(SEEDS) if seed is None else seed)
        )
        for seat, opponent in self._others.items():
            opponent.greet(episode.game, seat)
        self._play_to_a_choice(episode)
        return episode.observation(self._seat), episode.info(self._seat)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Message]:
        episode, seat = running(self._episode), self._seat
        before = episode.turn(seat)
        self._play(episode, {seat: episode.move(seat, action)})
        self._play_to_a_choice(episode)
        reward, info = episode.collect_reward(seat), episode.info(seat)
        if self._reward:
            reward = self._reward(reward, before, episode.turn(seat), info)
        return episode.observation(seat), reward, not episode.game.movers, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The name that sb3-contrib's MaskablePPO looks for."""
        return running(self._episode).mask(self._seat).astype(np.bool_)

    def close(self) -> None:
        self._stack.close()

    @property
    def _others(self) -> dict[int, Opponent]:
        seats = (seat for seat in self._game.seats if seat != self._seat)
        return dict(zip(seats, self._opponents, strict=True))

    def _play_to_a_choice(self, episode: Episode) -> None:
        """A turn with one legal action teaches nothing, so it is played for the learner."""
        seat = self._seat
        while episode.game.movers:
            if seat not in episode.game.movers:
                self._play(episode, {})
            elif sum(legal := episode.encoding.legal(episode.turn(seat))) == 1:
                self._play(episode, {seat: episode.move(seat, legal.index(True))})
            else:
                return
        for other, opponent in self._others.items():
            opponent.part(episode.game, other)

    def _play(self, episode: Episode, moves: dict[int, Any]) -> None:
        game = episode.game
        moves |= {seat: each.move(game, seat) for seat, each in self._others.items() if seat in game.movers}
        episode.play(moves)

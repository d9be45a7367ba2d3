"""Plays replays again, to recover what each seat saw and did."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_core.errors import InputError
from arena_games.training.games import Episode, Trainable

_TYPES = {"numbers": np.float32, "pixels": np.uint8, "masks": np.int8, "seats": np.int8}


def demonstrations(
    game: str, replays: Iterable[str | os.PathLike[str]], observation: str | None = None
) -> dict[str, NDArray[Any]]:
    """Arrays with a row for each choice in these replay files, fit for `numpy.savez`.

    They are `observations`, `masks`, `actions`, `seats`, and `replays`, which counts the files from 0.
    `observation` is Atari's setting, whatever the bots had. With `both`, `pixels` is one more array.
    """
    if isinstance(replays, str | os.PathLike):
        replays = [replays]
    trainable = Trainable(game, {"observation": observation} if observation else None)
    rows = [
        row | {"replays": index}
        for index, file in enumerate(replays)
        for row in _choices(trainable, Path(file))
    ]
    shapes = {**trainable.shapes, "masks": (len(trainable.encoding.ACTIONS),)}
    arrays = {
        name: np.array([row[name] for row in rows], _TYPES.get(name, np.int64))
        for name in (*shapes, "actions", "seats", "replays")
    }
    if not rows:
        arrays |= {name: arrays[name].reshape(0, *shape) for name, shape in shapes.items()}
    return {"observations": arrays.pop(next(iter(shapes))), **arrays}


def _choices(trainable: Trainable, file: Path) -> Iterator[dict[str, Any]]:
    advice = f"Give the replay file of a {trainable.folder.name} match from this release."
    try:
        game, steps = trainable.rules.recorded(file.read_text(encoding="utf-8"))
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError("BadReplay", f"{file} cannot be read ({cause}). {advice}") from error
    if observation := getattr(trainable.settings, "observation", None):
        game.settings = game.settings.but(observation=observation)
    episode = Episode(game, trainable.encoding)
    for moves in steps:
        movers = set(game.movers)
        if not movers or not (moves.keys() <= movers if game.is_real_time else moves.keys() == movers):
            raise InputError("BadReplay", f"{file} has moves out of turn. {advice}")
        before = [
            (seat, episode.turn(seat), episode.arrays(seat), mask)
            for seat in game.movers
            if (mask := episode.mask(seat)).sum() > 1
        ]
        episode.play(moves)
        for seat, turn, arrays, mask in before:
            played = moves[seat].to_wire() if seat in moves else {}
            action = trainable.encoding.label(turn, played, episode.turn(seat))
            yield {**arrays, "masks": mask, "actions": action, "seats": seat}

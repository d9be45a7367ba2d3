"""The bot is shown a map of controls, and answers with one route."""

import math
import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import Field

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, IllegalMoveError, Rules, Settings

SIDE = 10_000
MAX_CONTROLS = 1000  # With more, a frame would not hold the map.
START = (SIDE // 2, SIDE // 2)
_CONTROLS_A_CLUSTER = 25


class CourseSettings(Settings):
    controls: Annotated[int, Field(ge=1, le=MAX_CONTROLS)]
    distance: Annotated[int, Field(ge=0, le=10**8)]


class Move(Model):
    route: Annotated[list[int], Field(max_length=MAX_CONTROLS)]


class Control(NamedTuple):
    x: int
    y: int
    points: int


class Orienteering(Rules[CourseSettings, Move]):
    name = "orienteering"
    how_to_move = "Give the route as a list of controls, such as: [3, 1, 2]"
    settings_model = CourseSettings
    move_model = Move

    def __init__(self, seed: int, settings: CourseSettings, seat_count: int = 1) -> None:
        super().__init__(seed, settings, seat_count)
        self.controls = _laid_out(random.Random(f"orienteering/{seed}"), settings.controls)
        self.route: list[int] | None = None

    @property
    def movers(self) -> tuple[int, ...]:
        return self.seats if self.route is None else ()

    def view(self, seat: int) -> Message:
        return {"start": START, "distance": self.settings.distance, "controls": self.controls}

    def check(self, seat: int, move: Move) -> None:
        if not all(0 <= control < len(self.controls) for control in move.route):
            raise IllegalMoveError(f"controls count from 0 to {len(self.controls) - 1}")
        if len(set(move.route)) < len(move.route):
            raise IllegalMoveError("a route takes each control at most once")
        if (length := self.length_of(move.route)) > self.settings.distance:
            raise IllegalMoveError(f"the route is {length} long, and may be {self.settings.distance}")

    def play(self, moves: Mapping[int, Move]) -> None:
        self.route = moves[1].route

    def frame(self) -> Message:
        return {**self.view(1), "route": self.route or []}

    def scores(self) -> Mapping[int, float]:
        return {1: sum(self.controls[control].points for control in self.route or ())}

    def ending(self, names: Sequence[str]) -> Ending:
        taken = f"{len(self.route or ())} of {len(self.controls)} controls"
        return Ending(None, "Rules", f"{names[0]} scored {self.scores()[1]} at {taken}.")

    def length_of(self, route: Sequence[int]) -> int:
        """Each leg is rounded up, in whole numbers, so that every language gets the same."""
        places = [START, *((self.controls[each].x, self.controls[each].y) for each in route), START]
        squares = ((x1 - x2) ** 2 + (y1 - y2) ** 2 for (x1, y1), (x2, y2) in pairwise(places))
        return sum(math.isqrt(square - 1) + 1 for square in squares if square)


def _laid_out(chance: random.Random, count: int) -> list[Control]:
    """Half lie in clusters, and the far ones are worth more, so that the nearest is seldom the best."""

    def anywhere() -> tuple[int, int]:
        return chance.randint(0, SIDE), chance.randint(0, SIDE)

    clusters = [anywhere() for _ in range(1 + count // _CONTROLS_A_CLUSTER)]

    def control() -> Control:
        place = anywhere() if chance.random() < 0.5 else chance.choice(clusters)
        x, y = (min(max(along + chance.randint(-600, 600), 0), SIDE) for along in place)
        remoteness = abs(x - START[0]) + abs(y - START[1])
        return Control(x, y, chance.randint(1, 20 + remoteness // 125))

    return [control() for _ in range(count)]

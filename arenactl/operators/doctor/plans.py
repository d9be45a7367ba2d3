"""Which matches show that a cluster can play. Each has the true pod of a game that is in use."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from arena_core.bots import BotType
from arena_core.resources.game import GameSpec, ModelLimits
from arena_games.catalog import builtin_games

_STAND_IN = Path(__file__).with_name("stand_in")
_EXAMPLE = "Random"


@dataclass(frozen=True)
class Plan:
    check: Literal["match", "images", "gateway"]
    game: str
    spec: GameSpec
    is_stand_in: bool = True
    """Whether `spec` needs a Game of its own, which has our engine in place of the game's."""
    bot: Path = _STAND_IN / "bot"
    settings: dict[str, int | str] = field(default_factory=dict)
    seat_images: tuple[str, ...] = ()

    @property
    def image_of_each_seat(self) -> list[str | None]:
        images: tuple[str | None, ...] = self.seat_images or (None,)
        return list(islice(cycle(images), self.spec.seats.usual))


def plans_for(name: str, game: GameSpec) -> Iterator[Plan]:
    builtin = builtin_games().get(name)
    # StarCraft needs a map, and another image may lack what the examples import.
    if builtin and game.link == "lines" and _EXAMPLE in builtin.example_bots and not _bot_image(game):
        yield Plan("match", name, game, False, builtin.example_bots[_EXAMPLE], dict(builtin.kit.trial))
    else:
        yield Plan("match", name, _with_our_engine(game, "ready"))
    others = sorted(_other_images(name, game) - {game.engine.image, _bot_image(game)})
    count = game.seats.usual
    for first in range(0, len(others), count):
        yield Plan(
            "images", name, _with_our_engine(game, "ready"), seat_images=tuple(others[first : first + count])
        )


def plan_for_the_gateway(name: str, game: GameSpec) -> Plan:
    spec = _with_our_engine(game, "call")
    return Plan("gateway", name, spec.but(limits=spec.limits.but(models=ModelLimits(tokens=4096))))


def images_of(plan: Plan, own_image: str) -> list[str]:
    """Those that it is played to try."""
    if plan.check == "images":
        return sorted(plan.seat_images)
    return sorted({own_image, plan.spec.engine.image or own_image, _bot_image(plan.spec) or own_image})


def _with_our_engine(game: GameSpec, question: str) -> GameSpec:
    """Without the pod template, which the Game borrows, since only an administrator may write one."""
    return game.but(
        link="lines",
        engine=game.engine.but(command=["python", "-c", (_STAND_IN / "engine.py").read_text()]),
        settings={"question": question},
        images_by_bot={},
        limits=game.limits.but(match_timeout="10m", questions=1, models=None, engine_models=None),
        pod_template={},
    )


def _bot_image(game: GameSpec) -> str | None:
    return game.bot_images.get(BotType.PYTHON)


def _other_images(name: str, game: GameSpec) -> set[str]:
    """Not those that a built-in game has for rarer types of bot: gigabytes that may never be needed."""
    given = builtin_games()[name].spec.bot_images if name in builtin_games() else {}
    by_type = (
        image
        for kind, image in game.bot_images.items()
        if kind is BotType.CPPLINUX or image != given.get(kind)
    )
    return {*by_type, *game.images_by_bot.values()}

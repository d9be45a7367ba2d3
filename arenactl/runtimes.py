"""Sets up the runtime that a command's options ask for."""

import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import NamedTuple

from arena_core.errors import InputError
from arena_core.resources.game import GameSpec
from arena_games.catalog import GameFolder
from arena_operator.local.operator import RuntimeMaker
from arena_operator.ports import Images
from arenactl.authors.where import Runtime, Where
from arenactl.providers import read_providers
from arenactl.settings import read_settings
from model_gateway.providers import Provider


class Confinement(NamedTuple):
    lacking: list[str]
    obstacle: str | None = None
    """What keeps bots from having namespaces of their own, and what to do about it."""


class LocalRuntime(NamedTuple):
    make: RuntimeMaker
    probe: Callable[[], Confinement]
    providers: Sequence[Provider] = ()
    """For a gateway in this process. Docker's containers have no network to reach one by."""
    images: Images | None = None


@asynccontextmanager
async def local_runtime(
    game: GameFolder,
    where: Where,
    *,
    say: Callable[[str], None],
    on_step: Callable[[str, int], None],
) -> AsyncIterator[LocalRuntime]:
    # Imported here, since Windows cannot load the one and the other is slow to load.
    if where.chosen_runtime is Runtime.DOCKER:
        from arena_operator.docker.engine import docker_engine
        from arena_operator.docker.images import DockerImages
        from arena_operator.docker.runtime import DockerRuntime

        async with docker_engine(where.image or read_settings().image, say) as engine:
            yield LocalRuntime(
                lambda folder, cache, on_end: DockerRuntime(folder, engine, cache, say=say, on_end=on_end),
                lambda: Confinement(engine.lacking_protections()),
                images=DockerImages(engine, read_settings().registries if where.has_strangers else None, say),
            )
    else:
        from arena_operator.local.game_python import game_python, image_python
        from arena_operator.local.processes import ProcessRuntime
        from arena_operator.local.python import find_python, our_python
        from arena_operator.local.sandbox import Sandbox
        from arena_operator.local.waking import without_interrupting

        environments = read_settings().environments_dir
        games_own = game_python(game, environments)
        python = find_python(where.python) if where.python else games_own or image_python(game, environments)
        has_models = where.spends_keys and game.spec.limits.allows_models
        providers = read_providers(for_strangers=where.has_strangers) if has_models else []
        keys = {provider.key for provider in providers if provider.key}

        def probe() -> Confinement:
            sandbox = Sandbox(python or our_python(), read_settings().state_dir)
            return Confinement(sandbox.lacking_protections(), sandbox.obstacle)

        with without_interrupting() if where.keeps_alive else nullcontext():
            yield LocalRuntime(
                lambda folder, cache, on_end: ProcessRuntime(
                    folder,
                    game.path,
                    cache,
                    on_step=on_step,
                    on_end=on_end,
                    engines_python=games_own,
                    bots_python=python,
                    provider_keys=keys,
                    repeats_bots=where.repeats_bots,
                    keeps_alive=where.keeps_alive,
                ),
                probe,
                providers,
            )


def spec_to_play(game: GameFolder, where: Where, changes: Mapping[str, int | str]) -> GameSpec:
    """Raises InputError if the game cannot be played there, or with those changes to its settings."""
    settings = game.spec.settings_with(changes)
    spec = game.spec.but(isolation=where.isolation or game.spec.isolation)
    if where.keeps_alive:  # A bot's way to models and its restarts belong to one match.
        spec = spec.but(limits=spec.limits.but(models=None, engine_models=None, restarts=None))
    if where.chosen_runtime is Runtime.PROCESS:
        return spec
    if game.kit.is_stand_in(settings):  # It is in our image, and spares the game's.
        return spec.but(engine=spec.engine.but(image=None))
    # A word may be a whole script, which Path.is_file takes for an error.
    names_a_file = any(os.path.isfile(game.path / word) for word in spec.engine.command)  # noqa: PTH113
    if spec.engine.image is None and names_a_file:
        raise InputError(
            "BadGame",
            f"The engine of {game.name} is in its folder, which containers do not have. "
            "Build an image with it, and set spec.engine.image.",
        )
    return spec

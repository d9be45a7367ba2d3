"""`arenactl run`."""

import hashlib
import itertools
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing, contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from arena_client.api.client import ArenaApi
from arena_client.api.shared_claims import SharedClaims
from arena_client.proxy.together import together
from arena_core.bots import BotType
from arena_core.errors import InputError
from arena_core.resources.arena import Arena, ArenaSpec, Polling
from arena_core.resources.game import GameSpec
from arena_core.resources.match import Phase
from arena_core.resources.meta import ObjectMeta
from arena_core.units import byte_count
from arena_games.catalog import GameFolder
from arena_operator.bot_types import TYPES_IN_OUR_IMAGE, ZIPPED_TYPES, installed_types, types_in_images
from arena_operator.local.operator import local_operator
from arena_operator.ports import Records
from arena_operator.slot import Slot, slots_of
from arenactl.authors.where import Runtime, Where
from arenactl.exit_status import ExitStatus
from arenactl.operators.cache import allowed_origins
from arenactl.progress_display import showing_progress
from arenactl.runtimes import Confinement, local_runtime, spec_to_play
from arenactl.settings import read_settings


def local_arena(
    url: str, game: GameFolder, settings: dict[str, int | str], polling: Polling, state_folder: Path
) -> Arena:
    """Its uid tells the arena who holds a claim, so it lasts as long as the folder that has the claims."""
    uid_file = state_folder / "uid"
    if not (uid_file.exists() and uid_file.stat().st_size):
        uid_file.write_text(str(uuid.uuid4()))
    spec = ArenaSpec(url=url, secret_name="unused", game=game.name, settings=settings, polling=polling)
    return Arena(metadata=ObjectMeta(name="match", uid=uid_file.read_text()), spec=spec)


async def serve_arena(
    url: str,
    game: GameFolder,
    where: Where,
    changes: dict[str, int | str],
    matches: int | None,
    slot_count: int,
) -> ExitStatus:
    settings = read_settings()
    game = replace(game, spec=spec_to_play(game, where, changes))
    if settings.token is None:
        raise InputError("NoToken", "There is no token. Set ARENA_TOKEN to the token of an arena client.")
    token = settings.token.get_secret_value().strip()
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(showing_progress())
        runtime = await stack.enter_async_context(
            local_runtime(
                game, replace(where, has_strangers=True), say=progress.say, on_step=progress.step_reached
            )
        )
        confinement = runtime.probe() if where.isolation == "required" else Confinement([])
        _refuse_unless_whole(confinement)
        client = await (await stack.enter_async_context(aclosing(ArenaApi(url, token)))).identify()
        state_folder = _state_folder(settings.state_dir, url, token)
        operator = await stack.enter_async_context(
            local_operator(
                state_folder,
                game,
                runtime.make,
                cache_bytes=byte_count(settings.cache_size),
                listener=progress.match_changed,
                origins=allowed_origins(settings),
                providers=runtime.providers,
                images=runtime.images,
                bot_types=_bot_types(game.spec, where),
            )
        )
        stack.enter_context(_sole_use_of_token(state_folder.name))
        arena = local_arena(url, game, changes, Polling(), state_folder)
        slots, shared_claims = [], SharedClaims()
        for name, at_arena in slots_of(client.username, slot_count).items():
            api = ArenaApi(url, token, slot=at_arena, shared_claims=shared_claims)
            stack.push_async_callback(api.aclose)
            slots.append(operator.add_slot(name, arena, api, progress.slot_changed))
        await operator.supervisor.resync()
        progress.say(f"Playing {game.name} for {url} as {client.username}.")
        if confinement.obstacle:
            progress.say(f"Bots get no /tmp or /dev/shm, and can see your processes. {confinement.obstacle}")
        turns = iter(range(matches)) if matches else itertools.count()
        statuses = await together(_take_turns(slot, turns, operator.records) for slot in slots)
    return max(statuses)


async def _take_turns(slot: Slot, turns: Iterator[int], records: Records) -> ExitStatus:
    status = ExitStatus.DONE
    for _ in turns:
        match = await slot.play_one()
        if match and match.status.phase is Phase.FINISHED:
            await records.delete(match)  # The arena has all that it held.
        else:
            status = ExitStatus.OUR_FAULT
    return status


def _refuse_unless_whole(confinement: Confinement) -> None:
    if confinement.lacking:
        raise InputError(
            "NoIsolation",
            f"This machine cannot confine a bot's {', '.join(confinement.lacking)}. "
            f"{confinement.obstacle or 'It takes Linux 5.15 or later.'} "
            "Or pass --allow-unconfined if you trust every bot of this arena.",
        )


def _bot_types(game: GameSpec, where: Where) -> list[BotType]:
    if where.chosen_runtime is Runtime.PROCESS:
        return installed_types()
    is_our_image = not (where.image or read_settings().image)
    return types_in_images(game, TYPES_IN_OUR_IMAGE if is_our_image else ZIPPED_TYPES)


@contextmanager
def _sole_use_of_token(token_key: str) -> Iterator[None]:
    """Our arena tells a second client on any machine. For aiarena.net, this tells one on the same."""
    lock = FileLock(Path(tempfile.gettempdir(), f"arena-token-{token_key}.lock"), blocking=False)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock)
        except Timeout:
            message = "Another `arenactl run` is using this token. Stop it, or give each a token of its own."
            raise InputError("TokenInUse", message) from None
        except PermissionError:
            pass  # Another user's file, which says nothing of whether they still run.
        yield


def _state_folder(root: Path, url: str, token: str) -> Path:
    """One for each token, so that several can run side by side, and none twice."""
    return root / hashlib.sha256(f"{url.rstrip('/')} {token}".encode()).hexdigest()[:16]

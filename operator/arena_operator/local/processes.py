"""The `process` runtime: the proxy is a task here, and each launcher a child process.

If this process is killed, the launchers see their sockets close and end their children.
"""

import asyncio
import os
import site
import socket
from collections.abc import Callable, Collection, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from arena_client.proxy.attempt import play_attempt
from arena_client.proxy.disk import needing_room
from arena_client.proxy.files import ArtifactStore
from arena_client.proxy.kept_maps import KeptMaps
from arena_client.proxy.pod_layout import FILES, GAME, HOME, HOME_INSIDE, LAUNCHER_FOLDER, TMP, bot_containers
from arena_client.proxy.unpacked_bots import UnpackedBotCache
from arena_client.proxy.workspace import Place, Workspace
from arena_core.attempt import Assignment
from arena_core.resources.game import GameSpec
from arena_core.resources.match import Match
from arena_operator import launcher
from arena_operator.local.kept_places import KeptPlaces, PlaceMaker
from arena_operator.local.python import Python, our_python
from arena_operator.local.sandbox import OWN_FOLDERS, Sandbox, search_path
from arena_operator.local.tasks import TaskRuntime
from arena_operator.ports import AttemptStatus, JobState
from arena_operator.scratch import remove_folder
from bot_controller.messages import LOCAL

LAUNCHER_EXIT_SECONDS = 5


class ProcessRuntime(TaskRuntime):
    def __init__(
        self,
        folder: Path,
        game_folder: Path,
        cache: ArtifactStore,
        *,
        on_step: Callable[[str, int], None],
        on_end: Callable[[str], None],
        engines_python: Python | None = None,
        bots_python: Python | None = None,
        provider_keys: Collection[str] = (),
        repeats_bots: bool = False,
        keeps_alive: bool = False,
    ) -> None:
        super().__init__(folder, on_end)
        self._provider_keys = provider_keys
        self._game_folder = game_folder
        self._cache = cache
        self._unpacked_bots = UnpackedBotCache(folder) if repeats_bots else None
        self._kept_maps = KeptMaps(folder) if repeats_bots else None
        self._kept = KeptPlaces(folder) if keeps_alive else None
        self._on_step = on_step
        self._engines_python = engines_python or our_python()
        self._bots_python = bots_python or our_python()
        self._sandbox = Sandbox(self._bots_python, folder.parent)
        self._launcher = launcher.link_launcher(folder / launcher.FILE_NAME)

    async def aclose(self) -> None:
        try:
            await super().aclose()
        finally:
            if self._kept:
                await self._kept.aclose()

    async def _play(self, stack: AsyncExitStack, match: Match, assignment: Assignment) -> AttemptStatus:
        with needing_room():
            workspace = await self._set_up(stack, assignment)
        await play_attempt(
            assignment, workspace, self._cache, lambda step: self._on_step(assignment.match, step)
        )
        return AttemptStatus(JobState.ENDED)

    async def _set_up(self, stack: AsyncExitStack, assignment: Assignment) -> Workspace:
        root = Path(mkdtemp(dir=self._folder))
        stack.push_async_callback(asyncio.to_thread, remove_folder, root)
        inputs, rules = assignment.inputs, assignment.inputs.game.to_json()

        async def place(name: str, make: PlaceMaker, *made_of: str | None) -> Place:
            if self._kept:
                return await self._kept.lend(stack, (rules, *made_of), make)
            return await make(stack, root / name)

        game = await place(GAME, self._start_engines_launcher, inputs.map)
        for_a_bot = partial(self._start_bots_launcher, game=inputs.game)
        seats = {
            seat: await place(
                name, for_a_bot, assignment.seats[seat - 1].to_json(), inputs.seats[seat - 1].to_json()
            )
            for seat, name in bot_containers(assignment.seats).items()
        }
        unpacked, obstacle = self._unpacked_bots, self._sandbox.obstacle
        return Workspace(
            root,
            game,
            game.folder,
            seats,
            unpacked,
            obstacle,
            keeps_alive=bool(self._kept),
            kept_maps=self._kept_maps,
        )

    async def _start_engines_launcher(self, stack: AsyncExitStack, root: Path) -> Place:
        files, tmp, home = folders = _made(root, FILES, TMP, HOME)
        python, places = self._engines_python, {"HOME": str(home), "TMPDIR": str(tmp)}
        environment = {**_engine_environment(python, self._provider_keys), **places}
        command = [*_launcher_on(python.executable, self._launcher), *folders]
        return Place(files, await _start(stack, command, self._game_folder, environment))

    async def _start_bots_launcher(self, stack: AsyncExitStack, root: Path, game: GameSpec) -> Place:
        python = self._bots_python.executable
        if game.isolation != "off" and self._sandbox.obstacle is None:
            own = dict(zip(OWN_FOLDERS, _made(root, *OWN_FOLDERS.values()), strict=True))
            shown = {LAUNCHER_FOLDER: self._launcher, str(launcher.PACKAGE): launcher.PACKAGE}
            sandbox = self._sandbox.around(own, shown, has_devices=bool(game.limits.bot.wanted_resources))
            command = [*sandbox, *_launcher_on(python, LAUNCHER_FOLDER), *own]
            places = {"HOME": HOME_INSIDE, "TMPDIR": "/tmp"}
        else:
            folders = _made(root, FILES, TMP, HOME)
            command = [*_launcher_on(python, self._launcher), *folders, "--", *self._sandbox.readable]
            places = {"HOME": str(root / HOME), "TMPDIR": str(root / TMP)}
        environment = {**_environment(self._bots_python), **places}
        return Place(root / FILES, await _start(stack, command, root / FILES, environment))


def _launcher_on(python: Path, code: str | Path) -> list[str | Path]:
    return [python, *launcher.PYTHON_OPTIONS, code, LOCAL]


def _made(root: Path, *names: str) -> list[Path]:
    for name in names:
        (root / name).mkdir(parents=True)
    return [root / name for name in names]


async def _start(
    stack: AsyncExitStack, command: Sequence[str | Path], folder: Path, environment: dict[str, str]
) -> socket.socket:
    """A launcher has its socket from the start, so it hears of our death whenever that comes."""
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=folder,
                env=environment,
                stdin=theirs.fileno(),
                stdout=asyncio.subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for us. To a bot it would be a crash.
            )
        except BaseException:
            ours.close()
            raise
    stack.push_async_callback(_see_out, process)
    return stack.enter_context(ours)


def _environment(python: Python) -> dict[str, str]:
    """Enough to find interpreters and their packages. The caller's own variables may hold a token."""
    return {
        "PATH": os.pathsep.join(search_path(python)),
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
    }


def _engine_environment(python: Python, withheld: Collection[str]) -> dict[str, str]:
    """The engine is the caller's own choice, and may need to be told where its game is installed."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("ARENA_") and value.strip() not in withheld
    }
    return {**inherited, **_environment(python), "ARENA_CALLER_DIR": str(Path.cwd())}


async def _see_out(process: asyncio.subprocess.Process) -> None:
    try:
        await asyncio.wait_for(process.wait(), LAUNCHER_EXIT_SECONDS)
    except TimeoutError:
        process.kill()
        await process.wait()

"""The `process` runtime: the proxy is a task here, and each launcher a child process.

If this process is killed, the launchers see their sockets close and end their children.
"""

import asyncio
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import structlog

from arena_client.proxy.attempt import play_attempt
from arena_client.proxy.workspace import FILES, HOME, TMP, Place, Workspace
from arena_core.attempt import Assignment
from arena_core.bots import BotType
from arena_core.resources.match import Match
from arena_core.units import seconds
from arena_core.verdict import Reason, Verdict
from arena_operator import launcher
from arena_operator.ports import Job, JobState

log = structlog.get_logger()

LAUNCHER_EXIT_SECONDS = 5
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/proc", "/sys", "/nix/store")


class ProcessRuntime:
    def __init__(
        self,
        folder: Path,
        game_folder: Path,
        *,
        on_step: Callable[[str, int], None],
        on_end: Callable[[str], None],
    ) -> None:
        self._folder = folder
        self._game_folder = game_folder
        self._on_step = on_step
        self._on_end = on_end
        self._jobs: dict[tuple[str, int], asyncio.Task[Verdict | None]] = {}
        _remove(folder)  # what a killed run left
        folder.mkdir(parents=True, exist_ok=True)
        (folder / launcher.FILE_NAME).write_bytes(launcher.launcher_zipapp())

    async def aclose(self) -> None:
        await asyncio.gather(*(self._stop(key) for key in list(self._jobs)))

    async def launch(self, match: Match, assignment: Assignment) -> None:
        key = (match.metadata.uid, assignment.attempt)
        if key not in self._jobs:
            self._jobs[key] = asyncio.create_task(self._run(assignment))
            self._jobs[key].add_done_callback(lambda _: self._on_end(match.name))

    async def observe(self, match: Match, attempt: int) -> Job:
        task = self._jobs.get((match.metadata.uid, attempt))
        if task is None:
            return Job(JobState.ABSENT)
        return Job(JobState.ENDED, task.result()) if task.done() else Job(JobState.RUNNING)

    async def remove(self, match: Match, attempt: int) -> None:
        await self._stop((match.metadata.uid, attempt))

    async def attempts(self) -> list[tuple[str, int]]:
        return list(self._jobs)

    async def _stop(self, key: tuple[str, int]) -> None:
        if task := self._jobs.pop(key, None):
            task.cancel()
            await asyncio.wait([task])

    async def _run(self, assignment: Assignment) -> Verdict | None:
        """Return the trouble, if the proxy could not report."""
        stack = AsyncExitStack()
        try:
            workspace = await self._set_up(stack, assignment)
            await play_attempt(assignment, workspace, lambda step: self._on_step(assignment.match, step))
        except Exception as error:
            log.exception("the proxy failed")
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            return Verdict.platform_failed(
                Reason.PROXY_FAILED, f"The proxy failed ({cause}). Look in its log."
            )
        finally:
            # The report is stored before this, so a request to stop often arrives in the middle of it.
            tidying = asyncio.create_task(stack.aclose())
            try:
                await asyncio.shield(tidying)
            finally:
                await tidying
        return None

    async def _set_up(self, stack: AsyncExitStack, assignment: Assignment) -> Workspace:
        root = Path(mkdtemp(dir=self._folder))
        stack.push_async_callback(asyncio.to_thread, _remove, root)
        # A socket's path has to be short, and the state folder's may not be.
        socket_folder = TemporaryDirectory(prefix="arena-")
        sockets = Path(stack.enter_context(socket_folder))
        wait_seconds = str(seconds(assignment.inputs.game.limits.start_timeout))
        readable = _readable(self._folder)
        places = {}
        for name in ("game", "bot-1", "bot-2"):
            files, tmp, home = folders = [root / name / part for part in (FILES, TMP, HOME)]
            for folder in folders:
                folder.mkdir(parents=True)
            places[name] = Place(files, sockets / name)
            process = await asyncio.create_subprocess_exec(
                sys.executable,
                *launcher.PYTHON_OPTIONS,
                self._folder / launcher.FILE_NAME,
                places[name].socket,
                wait_seconds,
                *folders,
                "--",
                *readable,
                cwd=self._game_folder if name == "game" else files,
                env={
                    **(_engine_environment() if name == "game" else _environment()),
                    "HOME": str(home),
                    "TMPDIR": str(tmp),
                },
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for us. To a bot it would be a crash.
            )
            stack.push_async_callback(_see_out, process)
        stack.callback(socket_folder.cleanup)  # First of all, to end the launchers that are still waiting.
        return Workspace(root, places["game"], places["game"].folder, (places["bot-1"], places["bot-2"]))


def _remove(folder: Path) -> None:
    """A bot can nest folders deeper than shutil can recurse, and take away its own rights to them."""
    if folder.exists():
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run(
                [*command, folder.absolute()], env={"PATH": os.defpath}, capture_output=True, check=False
            )


def _readable(work_folder: Path) -> list[str]:
    """The system and its interpreters. Not sys.path, on which an editable install puts a whole repository."""
    tools = [Path(folder) for folder in _environment()["PATH"].split(os.pathsep)]
    python = [sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages()]
    for kind in BotType:
        if kind.version_command and (program := shutil.which(kind.version_command[0])):
            home = Path(program).resolve().parent
            tools += [home, home.parent / "lib", home.parent / "conf"]
    private = (Path.home().resolve(), work_folder.resolve())
    found = {path.resolve() for path in (*tools, *map(Path, python)) if path.is_absolute()}
    return [*_SYSTEM, *(str(path) for path in found if not any(own.is_relative_to(path) for own in private))]


def _environment() -> dict[str, str]:
    """Enough to find interpreters and their packages. The caller's own variables may hold a token."""
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
    }


def _engine_environment() -> dict[str, str]:
    """The engine is the caller's own choice, and may need to be told where its game is installed."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    return {**inherited, **_environment(), "ARENA_CALLER_DIR": str(Path.cwd())}


async def _see_out(process: asyncio.subprocess.Process) -> None:
    try:
        await asyncio.wait_for(process.wait(), LAUNCHER_EXIT_SECONDS)
    except TimeoutError:
        process.kill()
        await process.wait()

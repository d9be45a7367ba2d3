"""Plays an attempt in containers that have no network.

The proxy cannot reach the cache from there, on Docker Desktop or a remote engine least of all. So its inputs
are copied in before it starts, and its outputs and report are carried to the cache when it has ended.
"""

import asyncio
import io
import shutil
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path, PurePosixPath
from typing import TypeVar

from docker.models.containers import Container

from arena_client.proxy.disk import needing_room
from arena_client.proxy.files import ArtifactStore, AttemptFiles, storing
from arena_client.proxy.folder_store import FolderStore
from arena_client.proxy.pod_layout import LAUNCHER_FOLDER, POD_ASSIGNMENT, POD_VOLUMES, PROXY, seat_in
from arena_core.attempt import Assignment, Report
from arena_core.errors import OutageError
from arena_core.resources.match import Match
from arena_core.resources.meta import GROUP
from arena_core.seats import SeatNumber
from arena_core.verdict import Reason
from arena_operator import launcher
from arena_operator.cluster.job import USER, Installation, job_for
from arena_operator.docker.containers import Plan, plan_for
from arena_operator.docker.engine import FAILURES, Engine, cause_of, pull_if_missing
from arena_operator.local.tasks import TaskRuntime, failed
from arena_operator.ports import AttemptStatus, JobState
from arena_operator.runs import run_labels
from arena_operator.scratch import scratch_folder

T = TypeVar("T")

POLL_SECONDS = 0.1
_ATTEMPT_LABEL = f"{GROUP}/attempt"
_ROOT = PurePosixPath(POD_VOLUMES.as_posix())
_STORE = _ROOT / "store"


class DockerRuntime(TaskRuntime):
    has_channels = False

    def __init__(
        self,
        folder: Path,
        engine: Engine,
        cache: ArtifactStore,
        *,
        say: Callable[[str], None],
        on_end: Callable[[str], None],
    ) -> None:
        super().__init__(folder, on_end)
        self._engine = engine
        self._cache = cache
        self._say = say
        self._pulling = asyncio.Lock()

    async def _play(self, stack: AsyncExitStack, match: Match, assignment: Assignment) -> AttemptStatus:
        name = f"arena-{self._engine.run_id}-{match.name}-{assignment.attempt}"
        installation = Installation(self._engine.image, [], "")
        job = job_for(match, assignment.attempt, assignment.inputs.game, installation)["spec"]
        plan = plan_for(job["template"]["spec"], name, _ROOT, assignment.inputs.game.limits)
        labels = run_labels(self._engine.run_id, job["activeDeadlineSeconds"]) | {_ATTEMPT_LABEL: name}
        try:
            async with self._pulling:
                for image in {options["image"] for options in plan.containers.values()}:
                    await pull_if_missing(self._engine, image, self._say)
        except OutageError as error:
            return failed(Reason.IMAGE_PULL_FAILED, str(error))

        scratch = stack.enter_context(scratch_folder())
        files = AttemptFiles(assignment, self._cache)
        # One thread, so that tidying up waits for a call that was under way when we were stopped.
        thread = stack.enter_context(ThreadPoolExecutor(1))

        async def call(blocking: Callable[[], T]) -> T:
            return await asyncio.wrap_future(thread.submit(blocking))

        stack.push_async_callback(call, lambda: self._engine.remove(_ATTEMPT_LABEL, name))
        with needing_room():
            store = FolderStore(scratch / _STORE.name)
            for digest in assignment.inputs.digests:
                await files.download(digest, store.input(digest))
            inputs = await call(lambda: _inputs_archive(plan, assignment, store))
        try:
            containers = await call(lambda: self._start(plan, labels, inputs))
        except FAILURES as error:
            advice = "Give its image python3" if "python3" in str(error) else "Check Docker and the image"
            return failed(Reason.CONTAINER_FAILED, f"A container cannot start ({cause_of(error)}). {advice}.")
        try:
            while (state := await call(lambda: _state(containers[PROXY])))["Running"]:
                await asyncio.sleep(POLL_SECONDS)
            if state["ExitCode"]:
                termination_message = await call(
                    lambda: containers[PROXY].logs(tail=1).decode(errors="replace")
                )
                cause = f"status {state['ExitCode']}: {termination_message.strip()[:300]}"
                return failed(Reason.PROXY_FAILED, f"The proxy ended early ({cause}). Check --image.")
            await storing(lambda: call(lambda: _bring_back(containers[PROXY], store)))
            starved = await call(lambda: _seats_out_of_memory(containers))
        except FAILURES as error:
            return failed(Reason.POD_LOST, f"The containers were lost ({cause_of(error)}).")
        for file in store.stored_files():
            await files.upload(file)
        await files.report(Report.model_validate_json(store.report_file.read_bytes()))
        return AttemptStatus(JobState.ENDED, out_of_memory=starved)

    def _start(self, plan: Plan, labels: dict[str, str], inputs: Path) -> dict[str, Container]:
        client = self._engine.client
        for volume in plan.volumes:
            client.volumes.create(volume, labels=labels)
        containers = {
            name: client.containers.create(**options, labels=labels)
            for name, options in plan.containers.items()
        }
        with inputs.open("rb") as archive:
            containers[PROXY].put_archive(str(_ROOT), archive)
        for options in plan.preparations.values():
            client.containers.run(**options, labels=labels)
        for container in containers.values():
            container.start()
        return containers


def _inputs_archive(plan: Plan, assignment: Assignment, store: FolderStore) -> Path:
    """A tar of all that the pod starts with. It also hands the volumes, which are root's, to our user."""

    def ours(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname, entry.mode = USER, USER, "", "", 0o755
        return entry

    def inside(path: str | PurePosixPath) -> tarfile.TarInfo:
        return ours(tarfile.TarInfo(str(PurePosixPath(path).relative_to(_ROOT))))

    offline = assignment.but(cache_url=f"{FolderStore.SCHEME}{_STORE}", ticket="", gateway=None)
    contents = {
        POD_ASSIGNMENT.as_posix(): offline.to_json().encode(),
        f"{LAUNCHER_FOLDER}/{launcher.FILE_NAME}": launcher.launcher_zipapp(),
    }
    path = store.folder.with_name("inputs.tar")
    with tarfile.open(path, "w") as archive:
        for folder in plan.volumes.values():
            if folder != _ROOT:
                entry = inside(folder)
                entry.type = tarfile.DIRTYPE
                archive.addfile(entry)
        for name, content in contents.items():
            entry = inside(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        archive.add(store.folder, _STORE.name, filter=ours)
    return path


def _bring_back(proxy: Container, store: FolderStore) -> None:
    path = store.folder.with_name("outputs.tar")
    with path.open("wb") as file:
        file.writelines(proxy.get_archive(str(_STORE / store.outputs.name))[0])
    with tarfile.open(path) as archive:
        for entry in archive:
            if entry.isfile() and (content := archive.extractfile(entry)):
                with (store.outputs / PurePosixPath(entry.name).name).open("wb") as file:
                    shutil.copyfileobj(content, file)


def _seats_out_of_memory(containers: dict[str, Container]) -> frozenset[SeatNumber]:
    bots = {seat: container for name, container in containers.items() if (seat := seat_in(name))}
    return frozenset(seat for seat, container in bots.items() if _state(container)["OOMKilled"])


def _state(container: Container) -> dict[str, int]:
    container.reload()
    return dict(container.attrs["State"])

"""The program of a pod's `proxy` container: `python -m arenactl.proxy`."""

# ruff: noqa: E402

import gc
import sys
from contextlib import aclosing
from pathlib import Path

from arenactl.lean import import_without_rich

gc.set_threshold(50_000)  # By default it searches all that has been imported, again and again.
import_without_rich("structlog", "httpx")

import structlog

from arena_client.proxy.attempt import play_attempt
from arena_client.proxy.folder_store import FolderStore
from arena_client.proxy.pod_layout import POD_ASSIGNMENT, pod_workspace, wait_for_the_kubelet
from arena_core.attempt import Assignment
from arena_core.errors import ExplainedError
from arena_core.units import seconds
from arenactl.logs import log_json
from arenactl.stopping import run_until_stopped
from caching_server.client import CacheClient


async def _play(assignment: Assignment) -> None:
    url, workspace = assignment.cache_url, pod_workspace(assignment.seats)
    if workspace.is_on_a_cluster:
        await wait_for_the_kubelet(workspace, seconds(assignment.inputs.game.limits.start_timeout))
    if url.startswith(FolderStore.SCHEME):
        await play_attempt(assignment, workspace, FolderStore(Path(url.removeprefix(FolderStore.SCHEME))))
    else:
        async with aclosing(CacheClient(url, assignment.ticket)) as cache:
            await play_attempt(assignment, workspace, cache)


def main() -> None:
    log_json()
    assignment = Assignment.model_validate_json(POD_ASSIGNMENT.read_bytes())
    structlog.contextvars.bind_contextvars(match=assignment.match, attempt=assignment.attempt)
    try:
        run_until_stopped(_play(assignment))
    except ExplainedError as error:
        structlog.get_logger().error("cannot store the report", cause=str(error))
        sys.exit(1)


if __name__ == "__main__":
    main()

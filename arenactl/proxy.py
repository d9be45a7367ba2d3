"""The program of a pod's `proxy` container: `python -m arenactl.proxy`."""

import sys

import structlog

from arena_client.proxy.attempt import play_attempt
from arena_client.proxy.workspace import POD, POD_ASSIGNMENT
from arena_core.attempt import Assignment
from arena_core.errors import ExplainedError
from arenactl.logs import log_json
from arenactl.stopping import run_until_stopped


def main() -> None:
    log_json()
    assignment = Assignment.model_validate_json(POD_ASSIGNMENT.read_bytes())
    structlog.contextvars.bind_contextvars(match=assignment.match, attempt=assignment.attempt)
    try:
        run_until_stopped(play_attempt(assignment, POD))
    except ExplainedError as error:
        structlog.get_logger().error("cannot store the report", cause=str(error))
        sys.exit(1)


if __name__ == "__main__":
    main()

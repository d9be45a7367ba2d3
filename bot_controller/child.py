"""Starts an order's command and keeps it within its limits."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import subprocess
import sys
import time

from bot_controller import tree
from bot_controller.messages import Ending, Order

_KILL_SECONDS = 3
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def prepare_to_be_a_parent() -> None:
    # With no handler installed, PID 1 of a container ignores whatever its child sends it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _prctl(_PR_SET_DUMPABLE, 0)  # The child cannot trace us.
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Its orphans stay in our tree.


def runtime_version(order: Order) -> str:
    if not order.version_command:
        return ""
    if order.version_command[0] == "python":
        return f"Python {sys.version.split()[0]}"
    try:
        answer = subprocess.run(order.version_command, capture_output=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return (answer.stdout + answer.stderr).decode(errors="replace").strip()[:500]


class Child:
    def __init__(self, order: Order, streams: list[int], folders: list[str]) -> None:
        self._order = order
        self._folders = folders
        self._exit_status: int | None = None
        self._exceeded: str | None = None
        self._peak_memory_bytes = 0
        self._disk_due = 0.0
        program, *arguments = order.command
        # "python" is the Python that runs us, which an image may only know as python3.
        self._process = subprocess.Popen(
            [sys.executable if program == "python" else program, *arguments],
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            env={**os.environ, **order.environment},
            start_new_session=True,
            preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        )

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_over(self) -> bool:
        """Whether it has exited, or has passed a limit and must be stopped."""
        self._reap()
        if self._exit_status is None:
            self._exceeded = self._measure()
        return self._exit_status is not None or self._exceeded is not None

    def stop(self) -> Ending:
        tree.kill(self.pid)
        deadline = time.monotonic() + _KILL_SECONDS
        while self._reap() and time.monotonic() < deadline:
            time.sleep(0.002)
            tree.kill(self.pid)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        largest_process_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Ending(
            exit_status=-signal.SIGKILL if self._exit_status is None else self._exit_status,
            exceeded=self._exceeded,
            peak_memory_bytes=max(self._peak_memory_bytes, largest_process_bytes),
            cpu_seconds=round(usage.ru_utime + usage.ru_stime, 3),
        )

    def _reap(self) -> bool:
        """Collect the dead, adopted orphans included, and say whether any child still lives."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            if pid == self.pid:
                self._exit_status = os.waitstatus_to_exitcode(status)

    def _measure(self) -> str | None:
        pids = tree.descendants()
        if len(pids) > self._order.processes:
            return "processes"
        limit_bytes = self._order.memory_bytes
        self._peak_memory_bytes = max(self._peak_memory_bytes, tree.memory_bytes(pids, limit_bytes))
        if limit_bytes is not None and self._peak_memory_bytes > limit_bytes:
            return "memory"
        began = time.monotonic()
        if began >= self._disk_due:
            if tree.disk_bytes(self._folders) > self._order.disk_bytes:
                return "disk"
            # The walk shares the bot's CPU, so it gets a fiftieth of the time at most.
            self._disk_due = began + max(0.25, 50 * (time.monotonic() - began))
        return None

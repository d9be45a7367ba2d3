"""Processes that are killed and started again, and the CPU that all their lives have taken."""

import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from tests.support.command_line import environment

CONTROL_PLANE = ("kube-apiserver", "etcd", "kube-controller-manager", "kube-scheduler")


class Service:
    def __init__(
        self, command: Sequence[object], port: int, log: Path, variables: Mapping[str, object], **options: Any
    ) -> None:
        self.log, self.kills, self.exits = log, 0, 0
        self._command, self._port = list(map(str, command)), port
        self._options = {"env": environment(**variables), **options}
        self._earlier_cpu_seconds = 0.0

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def kill(self) -> None:
        """With SIGKILL. It is started again at once."""
        self.kills += 1
        self._end()
        self._start()

    def is_listening(self) -> bool:
        """One that has ended by itself is started again, as a kubelet would."""
        if self._process.poll() is not None:
            self.exits += 1
            self._start()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def cpu_seconds(self) -> float:
        return self._earlier_cpu_seconds + sum(map(cpu_seconds_of, self._family()))

    def _start(self) -> None:
        with self.log.open("a") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    def _end(self) -> None:
        self._earlier_cpu_seconds = self.cpu_seconds()
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()

    def _family(self) -> list[psutil.Process]:
        if self._process.poll() is not None:
            return []
        first = psutil.Process(self._process.pid)
        return [first, *first.children(recursive=True)]


def cpu_seconds_of(process: psutil.Process) -> float:
    """With that of its children that have ended."""
    with suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:4])
    return 0.0


def control_plane_cpu_seconds() -> float:
    """Nothing, unless the cluster runs on this machine."""
    return sum(
        cpu_seconds_of(each) for each in psutil.process_iter(["name"]) if each.info["name"] in CONTROL_PLANE
    )

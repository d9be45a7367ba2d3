"""Starts the servers of a benchmark, each as a process on loopback."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.rows import peer

from tests.support.cache import KEY
from tests.support.command_line import ARENACTL, environment, free_port
from tests.support.waiting import eventually

_NGINX = """
daemon off; user {user}; worker_processes auto; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; sendfile on; tcp_nopush on;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location / {{ {location} }} }}
}}
"""


@contextmanager
def serving(
    command: list[object], port: int, log: Path, cwd: Path | None = None, **variables: object
) -> Iterator[int]:
    """Gives the process's id, once it listens."""

    def is_listening() -> bool:
        assert server.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        log.open("w") as errors,
        subprocess.Popen(
            list(map(str, command)), env=environment(**variables), cwd=cwd, stderr=errors
        ) as server,
    ):
        try:
            eventually(is_listening, seconds=60)
            yield server.pid
        finally:
            server.terminate()


@contextmanager
def nginx(folder: Path, location: str) -> Iterator[int]:
    port, configuration = free_port(), folder / "nginx.conf"
    configuration.write_text(_NGINX.format(user=folder.owner(), port=port, location=location))
    with serving(
        [peer("nginx"), "-p", folder, "-e", "stderr", "-c", configuration], port, folder / "nginx.log"
    ):
        yield port


@contextmanager
def cache(folder: Path, **variables: object) -> Iterator[str]:
    port = free_port()
    (folder / "key").write_text(KEY)
    variables |= {"ARENA_CACHE_KEY_FILE": folder / "key", "ARENA_CACHE_DIR": folder / "cache"}
    with serving([*ARENACTL, "cache", "--port", port], port, folder / "cache.log", **variables):
        yield f"http://127.0.0.1:{port}"


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

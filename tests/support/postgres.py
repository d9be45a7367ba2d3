"""A real PostgreSQL on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support.command_line import free_port
from tests.support.outside import program
from tests.support.waiting import eventually


@dataclass(frozen=True)
class Postgres:
    command: list
    port: int
    options: dict
    """For `Popen`."""

    def first_database(self):
        """Once the command has been started."""
        return eventually(lambda: _once_it_answers(f"postgresql://arena@127.0.0.1:{self.port}/postgres"))


@contextmanager
def new_postgres():
    """Its folder, and how to start it."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    programs = debians[-1] if debians else program("initdb").parent
    as_user = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if as_user:
            shutil.chown(folder, "postgres")
        initdb = [
            programs / "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=arena",
            "--encoding=UTF8",
            "data",
        ]
        subprocess.run(initdb, cwd=folder, check=True, capture_output=True, **as_user)
        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder, "-F"]
        yield Postgres(serve, port, {"cwd": folder, **as_user})


@contextmanager
def running_postgres():
    """Gives the URL of an empty database."""
    with (
        new_postgres() as postgres,
        subprocess.Popen(postgres.command, stderr=subprocess.DEVNULL, **postgres.options) as server,
    ):
        try:
            yield postgres.first_database()
        finally:
            server.send_signal(2)


def another_database(url, *, is_a_copy=False):
    name = f"arena_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}" + f" TEMPLATE {url.rpartition('/')[2]}" * is_a_copy)
    return f"{url.rpartition('/')[0]}/{name}"


def _once_it_answers(url):
    with suppress(psycopg.OperationalError):
        return another_database(url)

"""A real PostgreSQL on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support.command_line import free_port
from tests.support.outside import program
from tests.support.waiting import eventually


class Postgres:
    """Makes its data in the folder, unless they are there. `options` are for `Popen`."""

    def __init__(self, folder):
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
        programs = debians[-1] if debians else program("initdb").parent
        as_user = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        self.port, self.options = free_port(), {"cwd": folder, **as_user}
        self.command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        self.command += ["-k", folder, "-F"]
        if as_user:
            shutil.chown(folder, "postgres")
        if not Path(folder, "data").exists():
            initdb = [programs / "initdb", "--no-sync", "--auth=trust", "--username=arena", "--encoding=UTF8"]
            subprocess.run([*initdb, "data"], check=True, capture_output=True, **self.options)

    def url_once_it_answers(self):
        return eventually(lambda: _if_it_answers(f"postgresql://arena@127.0.0.1:{self.port}/postgres"))


@contextmanager
def kept_postgres(folder):
    """Gives the URL of the database in that folder."""
    Path(folder).mkdir(exist_ok=True)
    postgres = Postgres(folder)
    with subprocess.Popen(postgres.command, stderr=subprocess.DEVNULL, **postgres.options) as server:
        try:
            yield postgres.url_once_it_answers()
        finally:
            server.send_signal(2)


@contextmanager
def running_postgres():
    """Gives the URL of an empty database."""
    with tempfile.TemporaryDirectory() as folder, kept_postgres(folder) as url:
        yield another_database(url)


def another_database(url, *, is_a_copy=False):
    name = f"arena_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}" + f" TEMPLATE {url.rpartition('/')[2]}" * is_a_copy)
    return f"{url.rpartition('/')[0]}/{name}"


def _if_it_answers(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return url

"""How much memory a 500 MB Bot Zip adds to each of our processes. Linux only: `make bench-memory`."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path

import httpx

from caching_server.client import CacheClient
from caching_server.messages import Wanted

from tests.support.cache import KEY, running_origin
from tests.support.command_line import ARENACTL, EXAMPLES, arenactl, environment, free_port
from tests.support.s3 import S3Server
from tests.support.waiting import eventually

MB = 10**6
BALLAST_MB = 500
ALLOWED_MB = 100
PATIENCE_SECONDS = 600


class Trial:
    """Takes one Bot Zip through every process that handles it."""

    def __init__(self, folder: Path, ballast_mb: int) -> None:
        self.peaks_mb: dict[str, float] = {}
        self._folder = folder
        self._zip = folder / "Subject.zip"
        with zipfile.ZipFile(self._zip, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
            archive.write(EXAMPLES["Random"] / "run.py", "run.py")
            with archive.open("weights.bin", "w") as ballast:
                for _ in range(ballast_mb):
                    ballast.write(os.urandom(MB))

    def play_a_match(self) -> None:
        arena = {"ARENA_SERVER_DIR": str(self._folder / "arena")}

        def manage(*arguments: str) -> str:
            done = arenactl("server", *arguments, **arena)
            if done.returncode:
                sys.exit(done.stderr)
            return done.stdout.strip()

        manage("add-examples")
        self._run("server add-bot", ["server", "add-bot", str(self._zip), "--owner", "examples"], arena)
        manage("add-user", "client", "--client")
        manage("add-match", "Subject", "Random")
        client = {"ARENA_TOKEN": manage("add-token", "client"), "ARENA_STATE_DIR": str(self._folder / "run")}
        with self._serving("server", "server", arena) as url:
            self._run("run", ["run", "--arena", url, "--game", "chess", "--matches", "1"], client)
        if not any(map(self._is_the_zip, self._folder.glob("run/*/cache/sha256/*"))):
            sys.exit("The match was played without the Bot Zip.")

    def use_a_cache(self, name: str, variables: dict[str, str]) -> None:
        """The second start has an empty disk if there is a bucket, and so serves from that."""
        (self._folder / "key").write_text(KEY)
        disk = self._folder / "cache"
        variables = variables | {
            "ARENA_CACHE_KEY_FILE": str(self._folder / "key"),
            "ARENA_CACHE_DIR": str(disk),
        }
        with self._serving(name, "cache", variables) as url:
            digest = asyncio.run(self._store(url))
        if "ARENA_CACHE_BUCKET" in variables:
            shutil.rmtree(disk)
        with self._serving(name, "cache", variables) as url:
            asyncio.run(self._retrieve(url, digest))
        shutil.rmtree(disk)

    async def _store(self, url: str) -> str:
        async with aclosing(CacheClient(url, KEY)) as cache, running_origin() as origin:
            origin.on_disk["bot.zip"] = self._zip
            await cache.pin("match", Wanted(url=f"{origin.url}/bot.zip"))
            return await cache.upload("match", self._zip)

    async def _retrieve(self, url: str, digest: str) -> None:
        async with aclosing(CacheClient(url, KEY)) as cache:
            await cache.download(digest, self._folder / "download")

    def _is_the_zip(self, file: Path) -> bool:
        return file.stat().st_size == self._zip.stat().st_size

    def _run(self, name: str, arguments: list[str], variables: dict[str, str]) -> None:
        with self._measuring(name, arguments, variables) as process:
            if process.wait(PATIENCE_SECONDS):
                sys.exit(f"{name} failed:\n{(self._folder / f'{name}.log').read_text()}")

    @contextmanager
    def _serving(self, name: str, command: str, variables: dict[str, str]) -> Iterator[str]:
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        with self._measuring(name, [command, "--port", str(port)], variables):
            eventually(lambda: _is_up(url))
            yield url

    @contextmanager
    def _measuring(
        self, name: str, arguments: list[str], variables: dict[str, str]
    ) -> Iterator[subprocess.Popen[bytes]]:
        with (self._folder / f"{name}.log").open("w") as log, ThreadPoolExecutor(1) as watcher:
            process = subprocess.Popen(
                [*ARENACTL, *arguments], env=environment(**variables), stdout=log, stderr=log
            )
            peak_mb = watcher.submit(_peak_mb, process)
            try:
                yield process
            finally:
                process.terminate()
        self.peaks_mb[name] = max(self.peaks_mb.get(name, 0), peak_mb.result())


def _peak_mb(process: subprocess.Popen[bytes]) -> float:
    """The kernel's high-water mark, as last seen. getrusage would mix in our own and the bots'."""
    peak_kib = 0
    with Path(f"/proc/{process.pid}/status").open("rb", buffering=0) as status:
        while process.poll() is None:
            with suppress(ProcessLookupError):
                if found := re.search(rb"VmHWM:\s*(\d+)", os.pread(status.fileno(), 2**14, 0)):
                    peak_kib = int(found[1])
            time.sleep(0.02)
    return peak_kib * 1024 / MB


def _is_up(url: str) -> bool:
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False


def measure(ballast_mb: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        trial = Trial(Path(name), ballast_mb)
        trial.play_a_match()
        trial.use_a_cache("cache, disk mode", {})
        if weed := shutil.which("weed"):
            with S3Server(weed, Path(tempfile.mkdtemp(dir=name))) as s3:
                trial.use_a_cache("cache, S3 mode", s3.variables | {"ARENA_CACHE_BUCKET": s3.bucket})
        return trial.peaks_mb


def main() -> int:
    tiny, large = measure(0), measure(BALLAST_MB)
    print(f"{'Peak RSS in MB':<20}{'tiny bot':>10}{f'+{BALLAST_MB} MB':>10}{'added':>10}")
    for name in tiny:
        print(f"{name:<20}{tiny[name]:>10.0f}{large[name]:>10.0f}{large[name] - tiny[name]:>10.0f}")
    if not shutil.which("weed"):
        print("S3 mode was not measured. Put SeaweedFS's `weed` on the PATH.")
    return int(any(large[name] - tiny[name] >= ALLOWED_MB for name in tiny))


if __name__ == "__main__":
    sys.exit(main())

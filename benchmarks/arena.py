"""How quickly our arena answers with 1,000 bots and 1,000,000 matches: `make bench-arena`.

On each database it times every filter, and follows the website's links as a stranger, an author, a host and
staff, to time one page of each other route that it finds.
"""

import argparse
import html
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil
from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import resolve

from arena_server.options import Options
from arena_server.startup import open_with
from benchmarks import servers
from benchmarks.long_chaos.services import cpu_seconds_of

from tests.support.arena import Caller, manage
from tests.support.command_line import ARENACTL, free_port
from tests.support.postgres import kept_postgres

# isort: split
from arena_server.models import Match, User
from benchmarks import arena_addresses as addresses
from benchmarks.big_arena import MIN_BOTS, MIN_MATCHES, fill

TARGET_MS = 100
WARMING_CLAIMS = 20
"""Meanwhile the arena makes the rounds that are due, once."""
DATABASES = ("sqlite", "postgresql")
UNBOUNDED = "AI Arena's lists"
"""They are timed, but not held to the target."""
# These are files, as large as the history that they hold.
EXPORTS = re.compile(r"\.(csv|zip|tar)\b|/(files|static)/")


class Timing(NamedTuple):
    group: str
    what: str
    ms: float
    cpu_ms: float
    """Other work on the machine moves this less than the wait."""

    @property
    def is_missed(self) -> bool:
        return self.ms >= TARGET_MS and self.group != UNBOUNDED


def times_ms(
    repeats: int, ask: Callable[[], object], between: Callable[[Any], object]
) -> tuple[float, float]:
    """The median wait, and the mean CPU of the arena, its database and this process, with `between`'s."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    times, before = [], sum(map(cpu_seconds_of, processes))
    for _ in range(repeats):
        began = time.perf_counter()
        answer = ask()
        times.append(time.perf_counter() - began)
        between(answer)
    return 1000 * statistics.median(times), 1000 * (sum(map(cpu_seconds_of, processes)) - before) / repeats


def pages(http: httpx.Client, first: list[str], timed_routes: set[str]) -> Iterator[str]:
    """All of `first`, and one page of each other route that has not been timed."""
    found, routes = list(first), set(map(_route_of, first))
    for address in found:  # grows as it goes
        if not (page := http.get(address)).is_success and address not in first:
            continue
        for link in map(html.unescape, re.findall(r'href="(/[^"#]*)', page.text)):
            if not EXPORTS.search(link) and _route_of(link) not in routes:
                routes.add(_route_of(link))
                found.append(link)
        if address in first or _route_of(address) not in timed_routes:
            timed_routes.add(_route_of(address))
            yield address


def _route_of(address: str) -> str:
    return resolve(httpx.URL(address).path).route


def timings(url: str, repeats: int, stack: ExitStack) -> Iterator[Timing]:
    def visitor(user: User | None = None, **options: Any) -> httpx.Client:
        session, name = Client(), settings.SESSION_COOKIE_NAME
        if user:
            session.force_login(user)
            options["cookies"] = {name: session.cookies[name].value}
        return stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False, **options))

    def timed(group: str, http: httpx.Client, some: Iterable[str]) -> Iterator[Timing]:
        for address in some:
            yield Timing(group, address, *times_ms(repeats, partial(http.get, address), _ensure_answered))

    stranger = visitor()
    player, _ = User.objects.get_or_create(username="player", type="ARENA_CLIENT", is_trusted=True)
    client = Caller(stranger, manage.add_token(player.username))
    for _ in range(20 - Match.objects.filter(status=Match.Status.STARTED).count()):
        Caller(stranger, manage.add_token(player.username)).claim()  # For the pages to show.
    for _ in range(WARMING_CLAIMS):
        client.finish(client.claim())
    yield Timing(
        "A claim",
        "getNextMatch; its CPU is with the result's",
        *times_ms(repeats, client.claim, client.finish),
    )

    yield from timed("/healthz", stranger, ["/healthz"])
    staff, _ = User.objects.get_or_create(username="staff", is_staff=True, is_superuser=True)
    known: set[str] = set()
    for group, http, first in (
        ("A stranger's pages", stranger, addresses.public_pages()),
        ("An author's pages", visitor(addresses.author()), addresses.authors_pages()),
        ("A host's pages", visitor(User.objects.get(username="teacher")), addresses.hosts_pages()),
        ("Staff's pages", visitor(staff), ["/"]),
    ):
        yield from timed(group, http, pages(http, list(first), known))
    yield from timed("Filters of matches", stranger, addresses.filtered_matches())
    yield from timed(UNBOUNDED, visitor(headers=client.headers), addresses.lists_with_a_token())

    # In this process, since nothing outside a server can empty its cache.
    cold = times_ms(
        repeats, partial(Client().get, "/users/"), lambda page: (_ensure_answered(page), cache.clear())
    )
    yield Timing("Top authors, cold", "/users/", *cold)


def _ensure_answered(response: Any) -> None:
    """A refusal would be quick for the wrong reason."""
    if response.status_code != httpx.codes.OK or b'aria-invalid="true"' in response.content:
        sys.exit(f"{response.request} was refused ({response.status_code}), so its time would mean nothing.")


def measure(database: str, folder: Path, given: argparse.Namespace) -> list[Timing]:
    with ExitStack() as stack:
        is_sqlite = database == "sqlite"
        url = None if is_sqlite else stack.enter_context(kept_postgres(folder / "postgresql-data"))
        open_with(Options(dir=folder / database, database_url=url, bucket=None))
        stack.enter_context(closing(connection))
        if not Match.objects.exists():
            print(f"Filling {database}.", flush=True)
            fill(given.bots, given.matches)
        port, variables = free_port(), {} if is_sqlite else {"ARENA_SERVER_DATABASE_URL": url}
        command = [*ARENACTL, "server", "--dir", folder / database, "--port", port]
        stack.enter_context(servers.serving(command, port, folder / f"{database}.log", **variables))
        found = []
        for timing in timings(f"http://127.0.0.1:{port}", given.repeats, stack):
            what = f"{timing.group}: {timing.what}{'  MISSED' * timing.is_missed}"
            print(f"{timing.ms:5.0f} ms {timing.cpu_ms:5.0f} of CPU  {what}", flush=True)
            found.append(timing)
        return found


def summarize(database: str, found: list[Timing]) -> None:
    print(f"\n{f'{database}, in ms':20} {'timed':>6} {'median':>7} {'most CPU':>9} {'slowest':>8}")
    for group in dict.fromkeys(timing.group for timing in found):
        its_own = [timing for timing in found if timing.group == group]
        middle, most_cpu = (
            statistics.median(each.ms for each in its_own),
            max(each.cpu_ms for each in its_own),
        )
        slowest = max(its_own, key=lambda each: each.ms)
        print(f"{group:20} {len(its_own):6} {middle:7.0f} {most_cpu:9.0f} {slowest.ms:8.0f}  {slowest.what}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5, help="How often each is timed.")
    parser.add_argument("--database", choices=DATABASES, help="By default, both.")
    parser.add_argument("--dir", type=Path, help="Keep the arenas here, and use them again.")
    given = parser.parse_args()
    if given.bots < MIN_BOTS or given.matches < MIN_MATCHES or given.repeats < 1:
        parser.error(f"Give at least {MIN_BOTS} bots, {MIN_MATCHES} matches and 1 repeat.")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)  # PostgreSQL may run as another user.
        (folder := (given.dir or Path(scratch)).absolute()).mkdir(parents=True, exist_ok=True)
        measured = {
            each: measure(each, folder, given) for each in DATABASES if given.database in (None, each)
        }
    for database, found in measured.items():
        summarize(database, found)
    return int(any(timing.is_missed for found in measured.values() for timing in found))


if __name__ == "__main__":
    sys.exit(main())

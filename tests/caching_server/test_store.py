import asyncio
import sqlite3
from contextlib import closing

import pytest

from arena_core.errors import InputError, OutageError
from caching_server.store import FORMAT_VERSION, PIN_SECONDS, Known, Store

from tests.support.cache import digest_of

A, B, C, D = (letter * 10 for letter in (b"a", b"b", b"c", b"d"))


class Clock:
    now = 0

    def __call__(self):
        self.now += 1
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(tmp_path, clock):
    with closing(Store(tmp_path, capacity_bytes=30, clock=clock)) as store:
        yield store


async def add(store, content, *, owner=None, size_is_known=True):
    async def chunks():
        yield content[:5]
        yield content[5:]

    digest = await store.add(chunks(), len(content) if size_is_known else 0)
    if owner:
        store.pin(owner, digest)


def file_of(folder, content):
    return folder / digest_of(content).replace(":", "/")


def on_disk(folder):
    return {file.read_bytes() for file in folder.glob("*/*")}


@pytest.mark.parametrize("size_is_known", [True, False])
async def test_the_least_recently_used_file_makes_room(store, tmp_path, size_is_known):
    for content in (A, B, C):
        await add(store, content)
    store.use(digest_of(A))
    await add(store, D, size_is_known=size_is_known)
    assert on_disk(tmp_path) == {A, C, D}
    assert store.use(digest_of(B)) is None


async def test_the_same_bytes_take_room_once(store, tmp_path):
    for content in (A, A, A, B, C):
        await add(store, content, owner="match")
    assert on_disk(tmp_path) == {A, B, C}


async def test_an_evicted_file_takes_its_urls_with_it(store):
    await add(store, A)
    store.remember("url", Known('"a"', digest_of(A)))
    await add(store, bytes(30))
    assert store.recall("url") is None


async def test_a_file_stays_until_its_last_owner_lets_go(store, tmp_path):
    await add(store, A, owner="one")
    await add(store, A, owner="two")
    store.release("one")
    await add(store, B * 2)
    await add(store, C * 2)
    assert on_disk(tmp_path) == {A, C * 2}
    store.release("two")
    await add(store, D * 3)
    assert on_disk(tmp_path) == {D * 3}


async def test_pins_and_reports_expire_unless_they_are_renewed(store, tmp_path, clock):
    for owner, content in (("renewed", A), ("forgotten", B)):
        await add(store, content, owner=owner)
        store.add_report(owner, 1, b"report")
    clock.now += PIN_SECONDS - 100
    store.renew(["renewed", "unknown"])
    with pytest.raises(OutageError):
        await add(store, C * 2)
    clock.now += 200
    await add(store, C * 2)
    assert on_disk(tmp_path) == {A, C * 2}
    assert (store.report("renewed", 1), store.report("forgotten", 1)) == (b"report", None)


async def test_a_file_that_cannot_fit_evicts_nothing(store, tmp_path):
    await add(store, A, owner="match")
    await add(store, B)
    with pytest.raises(OutageError, match="Raise ARENA_CACHE_SIZE") as raised:
        await add(store, bytes(21))
    assert raised.value.reason == "CacheFull"
    assert on_disk(tmp_path) == {A, B}


async def test_a_file_of_unknown_size_is_stopped_at_the_cap_and_gives_its_room_back(store, tmp_path):
    with pytest.raises(OutageError):
        await add(store, bytes(31), size_is_known=False)
    await add(store, A * 3)
    assert on_disk(tmp_path) == {A * 3}


async def test_a_file_on_its_way_in_holds_its_room_until_it_is_abandoned(store, tmp_path):
    has_begun = asyncio.Event()

    async def stalled():
        yield A
        has_begun.set()
        await asyncio.Event().wait()

    arrival = asyncio.create_task(store.add(stalled(), 25))
    await has_begun.wait()
    with pytest.raises(OutageError):
        await add(store, B)
    arrival.cancel()
    await asyncio.wait([arrival])
    await add(store, B * 3)
    assert on_disk(tmp_path) == {B * 3}


async def test_a_smaller_cap_is_met_on_opening_as_far_as_pins_allow(store, tmp_path):
    await add(store, A, owner="match")
    await add(store, B)
    store.close()
    Store(tmp_path, capacity_bytes=5, clock=Clock()).close()
    assert on_disk(tmp_path) == {A}


async def test_opening_mends_what_a_crash_left(store, tmp_path):
    for content in (A, B, C):
        await add(store, content, owner="match")
        store.remember(content.decode(), Known('"etag"', digest_of(content)))
    store.close()
    (tmp_path / "incoming" / "draft").write_bytes(b"half")
    file_of(tmp_path, B).unlink()
    file_of(tmp_path, C).write_bytes(C[:3])
    file_of(tmp_path, D).write_bytes(D)

    with closing(Store(tmp_path, capacity_bytes=30, clock=Clock())) as mended:
        assert on_disk(tmp_path) == {A, D}
        assert [content for content in (A, B, C, D) if mended.use(digest_of(content))] == [A, D]
        assert [content for content in (A, B, C) if mended.recall(content.decode())] == [A]
        await add(mended, B * 2)
        assert on_disk(tmp_path) == {A, B * 2}


async def test_a_second_server_is_kept_out_of_the_folder(store, tmp_path):
    (tmp_path / "incoming" / "draft").write_bytes(B)
    with pytest.raises(InputError, match="no other cache uses"):
        Store(tmp_path, capacity_bytes=30)
    await add(store, A)
    assert on_disk(tmp_path) == {A, B}


def test_a_folder_that_cannot_be_made_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Use a writable folder"):
        Store(tmp_path / "file", capacity_bytes=30)


def test_a_cache_from_a_later_release_is_refused_and_keeps_its_files(tmp_path):
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as index:
        index.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    (tmp_path / "incoming").mkdir()
    (tmp_path / "incoming" / "new").write_bytes(A)
    with pytest.raises(InputError, match="later release"):
        Store(tmp_path, capacity_bytes=30)
    assert on_disk(tmp_path) == {A}


# Caches like this one exist. Never edit it: a new format needs a migration, and a test of its own.
VERSION_1 = f"""
CREATE TABLE files (digest TEXT PRIMARY KEY, size INTEGER NOT NULL, used_at REAL NOT NULL);
CREATE TABLE urls (url TEXT PRIMARY KEY, etag TEXT NOT NULL, digest TEXT REFERENCES files ON DELETE CASCADE);
CREATE TABLE owners (owner TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE pins (
    owner TEXT REFERENCES owners ON DELETE CASCADE,
    digest TEXT REFERENCES files ON DELETE CASCADE,
    PRIMARY KEY (owner, digest)
);
CREATE TABLE reports (
    owner TEXT REFERENCES owners ON DELETE CASCADE,
    attempt INTEGER,
    report BLOB NOT NULL,
    PRIMARY KEY (owner, attempt)
);
CREATE INDEX files_by_use ON files (used_at);
CREATE INDEX urls_by_digest ON urls (digest);
CREATE INDEX pins_by_digest ON pins (digest);
PRAGMA user_version = 1;
INSERT INTO files VALUES ('{digest_of(A)}', 10, 1), ('{digest_of(B)}', 10, 3), ('{digest_of(C)}', 10, 2);
INSERT INTO urls VALUES ('http://127.0.0.1/a.zip', '"a"', '{digest_of(A)}');
INSERT INTO owners VALUES ('match', 1000);
INSERT INTO pins VALUES ('match', '{digest_of(A)}');
INSERT INTO reports VALUES ('match', 1, CAST('report' AS BLOB));
"""


async def test_a_cache_of_format_1_opens_with_its_files_urls_pins_and_reports(tmp_path, clock):
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as index:
        index.executescript(VERSION_1)
    (tmp_path / "sha256").mkdir()
    for content in (A, B, C):
        file_of(tmp_path, content).write_bytes(content)

    with closing(Store(tmp_path, capacity_bytes=30, clock=clock)) as store:
        assert store.recall("http://127.0.0.1/a.zip") == Known('"a"', digest_of(A))
        assert store.report("match", 1) == b"report"
        await add(store, D)
        assert [content for content in (A, B, C, D) if store.use(digest_of(content))] == [A, B, D]
        assert store.use(digest_of(A)).read_bytes() == A

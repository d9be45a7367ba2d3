import io
import tracemalloc
from contextlib import suppress
from hashlib import md5

import httpx
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from structlog.testing import capture_logs

from arena_server.files import signing

from tests.support.arena import REQUEST_UPLOADS, manage, zip_of

# isort: split
from arena_server.files import sweeping
from arena_server.models import StoredFile
from arena_server.models.files import LooseFile, release

LAND = b"0123456789"
LAND_ETAG = f'"{md5(LAND).hexdigest()}"'


@pytest.fixture
def match(arena, client):
    manage.add_map(arena.file("Île #1 100%?.map", LAND))
    manage.add_match(*arena.bots("AB"), map_name="Île #1 100%?")
    return client.claim()


@pytest.fixture
def map_url(match):
    return httpx.URL(match["map"]["downloadLink"])


def test_a_file_needs_no_header_and_its_etag_is_its_md5(arena, map_url):
    reply = arena.http.get(map_url)
    assert (reply.content, reply.headers["ETag"]) == (LAND, LAND_ETAG)
    assert list(map_url.params) == ["Expires", "Signature"]


def test_a_bot_zip_keeps_its_path_and_its_bytes_when_the_bot_gets_another(arena, client, match):
    url = httpx.URL(match["participant1"]["botZipUrl"])
    known = {"If-None-Match": arena.http.get(url).headers["ETag"]}
    arena.bot("A")
    assert httpx.URL(client.claim()["participant1"]["botZipUrl"]).path == url.path
    assert arena.http.get(url, headers=known).status_code == 304

    arena.bot("A", code="better")
    assert arena.http.get(url, headers=known).status_code == 304
    manage.add_match("A", "B")
    later = arena.client("client-2").claim()["participant1"]["botZipUrl"]
    assert arena.http.get(later).content == zip_of({"run.py": "better"})


@pytest.mark.parametrize(
    ("wanted", "status", "content", "content_range"),
    [
        ("bytes=0-3", 206, b"0123", "bytes 0-3/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=-20", 206, LAND, "bytes 0-9/10"),
        ("bytes=8-9999999999999999999", 206, b"89", "bytes 8-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=0-1,4-5", 200, LAND, None),
        ("bytes=-", 200, LAND, None),
    ],
)
def test_a_range_gets_that_part(arena, map_url, wanted, status, content, content_range):
    reply = arena.http.get(map_url, headers={"Range": wanted, "If-Range": LAND_ETAG})
    assert (reply.status_code, reply.content, reply.headers.get("Content-Range")) == (
        status,
        content,
        content_range,
    )


def test_resuming_a_file_that_has_changed_gets_all_of_it(arena, map_url):
    assert arena.http.get(map_url, headers={"Range": "bytes=7-", "If-Range": '"older"'}).content == LAND


def test_a_signature_opens_one_path_to_one_method_until_one_time(arena, map_url):
    changed = [
        map_url.copy_with(query=None),
        map_url.copy_with(path="/files/bot_version/1/A.zip"),
        map_url.copy_set_param("Expires", "9999999999"),
        map_url.copy_set_param("Signature", "é"),
    ]
    assert [arena.http.get(url).status_code for url in changed] == [403] * 4
    assert arena.http.put(map_url, content=b"x").status_code == 403


def test_an_expired_url_is_refused(arena, client, match, monkeypatch):
    monkeypatch.setattr(signing, "LIFETIME_SECONDS", -1)
    reply = arena.http.get(client.claim()["map"]["downloadLink"])
    assert (reply.status_code, reply.json()) == (403, {"detail": "Request has expired."})


def test_links_name_the_host_that_was_asked(arena, client, match):
    reply = arena.http.post(
        "/graphql/",
        json={"query": "mutation { getNextMatch { match { participant1 { botZipUrl } } } }"},
        headers={**client.headers, "Host": "arena.matches.svc:8000"},
    )
    assert '"http://arena.matches.svc:8000/files/bot_version/1/A.zip?' in reply.text


def test_each_download_logs_one_line(arena, match, map_url):
    url = match["participant2"]["botZipUrl"]
    with capture_logs() as lines:
        arena.http.get(url, headers={"If-None-Match": arena.http.get(url).headers["ETag"]})
        arena.http.get(map_url, headers={"Range": "bytes=1-"})
    served = {"event": "file served", "log_level": "info"}
    assert lines == [
        {**served, "kind": "bot_zip", "bot": "B", "status": 200},
        {**served, "kind": "bot_zip", "bot": "B", "status": 304},
        {**served, "kind": "map", "status": 206},
    ]


def test_a_repeated_put_replaces_the_first(arena, client):
    _, url = client.slot()
    arena.http.put(url, content=b"first")
    assert arena.http.put(url, content=LAND).headers["ETag"] == LAND_ETAG
    assert arena.stored_files() == [LAND]


def test_a_put_needs_a_length(arena, client):
    assert arena.http.put(client.slot()[1], content=iter([b"chunk"])).status_code == 411


def test_a_put_cannot_change_a_submitted_file(arena, client, match):
    slot, url = client.slot()
    arena.http.put(url, content=b"")
    client.finish(match, replayFile=slot)
    assert arena.http.put(url, content=b"late").status_code == 404
    assert arena.http.get(client.read(match)["result"]["replayFile"]).content == b""
    assert b"late" not in arena.stored_files()


@pytest.mark.parametrize("count", [None, 0, 11])
def test_slots_come_one_to_ten_at_a_time(client, count):
    assert client.data(REQUEST_UPLOADS, input={"count": count})["requestUploadUrls"] == {
        "uploads": None,
        "errors": [{"field": "count", "messages": ["Count must be between 1 and 10."]}],
    }


def test_a_large_file_goes_up_and_down_in_little_memory(arena, client, match):
    mebibytes = 64
    slot, url = client.slot()
    tracemalloc.start()
    try:
        pieces = (bytes(2**20) for _ in range(mebibytes))
        arena.http.put(url, content=pieces, headers={"Content-Length": str(mebibytes * 2**20)})
        client.finish(match, replayFile=slot)
        with arena.http.stream("GET", client.read(match)["result"]["replayFile"]) as reply:
            received = sum(map(len, reply.iter_raw()))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert received == mebibytes * 2**20
    assert peak_bytes < received / 4


class KilledError(BaseException):
    pass


def kill(*_):
    raise KilledError


@pytest.mark.parametrize("moment", ["before its row", "before its reference", "after its release"])
def test_a_file_that_a_killed_process_leaves_is_swept_a_day_later(arena, monkeypatch, moment):
    arena.bot("A")
    wanted = arena.stored_files()
    with monkeypatch.context() as patch, suppress(KilledError):
        patch.setattr("arena_server.models.files.settle", kill)
        patch.setattr(default_storage, "delete", kill)
        if moment == "before its row":
            patch.setattr(StoredFile, "save", lambda *_, **__: kill())
        with StoredFile.storing(io.BytesIO(b"left")) as file:
            if moment == "before its reference":
                kill()
        release(file)
    sweeping.sweep()
    assert b"left" in arena.stored_files()
    sweeping.sweep(timezone.now() + 2 * sweeping.SPARED)
    assert arena.stored_files() == wanted
    assert (StoredFile.objects.count(), LooseFile.objects.count()) == (1, 0)


def test_the_sweep_takes_unused_slots_and_spares_a_loose_file_that_is_wanted(arena, client):
    bot = arena.bot("A")
    wanted = arena.stored_files()
    LooseFile.objects.create(name=bot.zip.content.name)
    client.upload(b"never named")
    _, url = client.slot()
    sweeping.sweep(timezone.now() + 2 * sweeping.SPARED)
    assert arena.http.put(url, content=b"late").status_code == 404
    assert arena.stored_files() == wanted

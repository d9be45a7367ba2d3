"""Our arena on PostgreSQL, with files that go straight to and from its bucket."""

import asyncio
import hashlib
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from uuid import uuid4

import httpx
import pytest
from django.db import connection, transaction
from django.utils import timezone
from structlog.testing import capture_logs

from arena_core.errors import InputError
from arena_server.embedded import running_arena

from tests.support.arena import SUBMIT, Arena, manage, write_game
from tests.support.cache import Cache, digest_of
from tests.support.postgres import running_postgres

# isort: split
from arena_server.files import sweeping, uploads
from arena_server.files.bucket import BucketStorage
from arena_server.files.storage import direct_bucket
from arena_server.models import Result, StoredFile, Upload, exclusively
from arena_server.models.files import release

PREFIX = uuid4().hex


@pytest.fixture(scope="module")
def public_url(s3):
    return s3.variables["AWS_ENDPOINT_URL"].replace("127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def arena(s3, public_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    with running_postgres() as database, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_SERVER_DATABASE_URL", database)
        patch.setenv("ARENA_SERVER_BUCKET", s3.bucket)
        patch.setenv("ARENA_SERVER_BUCKET_PREFIX", PREFIX)
        patch.setenv("ARENA_SERVER_BUCKET_URL", public_url)
        with running_arena(folder / "arena") as url, httpx.Client(base_url=url, trust_env=False) as http:
            arena = Arena(http, folder / "arena", folder, write_game(folder / "game"))
            manage.add_user("alice")
            arena.bots("AB")
            with closing(connection):
                yield arena


@pytest.fixture
def client(arena):
    return arena.client(uuid4().hex)


@pytest.fixture
def match(client):
    manage.add_match("A", "B")
    return client.claim()


def md5(content):
    return hashlib.md5(content).hexdigest()


def replay_of(match):
    return Result.objects.get(match=match["databaseId"]).replay


def sweep_in_two_days():
    sweeping.sweep(timezone.now() + 2 * sweeping.SPARED)


def test_a_put_after_the_result_changes_nothing_and_is_swept(arena, client, match, s3, public_url):
    slot, url = client.slot()
    assert url.startswith(public_url)
    for content in (b"a first try", b"the replay"):
        arena.http.put(url, content=content).raise_for_status()
    client.finish(match, replayFile=slot, bot1Log=b"")
    assert s3.keys(f"{PREFIX}/uploads/") == []

    arena.http.put(url, content=b"a better replay").raise_for_status()
    replay_url = client.read(match)["result"]["replayFile"]
    assert arena.http.put(replay_url, content=b"a better replay").status_code == 403
    assert arena.http.get(replay_url).content == b"the replay"
    assert (replay_of(match).md5, replay_of(match).size_bytes) == (md5(b"the replay"), 10)
    sweep_in_two_days()
    assert s3.keys(f"{PREFIX}/uploads/") == []
    assert arena.http.get(replay_url).content == b"the replay"


def test_a_download_has_its_name_and_is_never_a_page(arena, client, match, public_url):
    slot, url = client.slot()
    as_a_page = {"Content-Type": "text/html", "Content-Encoding": "gzip"}
    arena.http.put(url, content=b"<script></script>", headers=as_a_page).raise_for_status()
    client.finish(match, replayFile=slot)
    number = match["databaseId"]

    redirect = arena.http.get(f"/matches/{number}/replay").headers["Location"]
    for link in (client.read(match)["result"]["replayFile"], redirect):
        assert link.startswith(public_url)
        reply = arena.http.get(link)
        assert reply.content == b"<script></script>"
        assert reply.headers["Content-Type"] == "application/octet-stream"
        assert reply.headers["Content-Disposition"] == f'attachment; filename="{number}_A_B.moves"'
        assert arena.http.get(link.replace("attachment", "inline")).status_code == 403
    for_the_player = arena.http.get(f"/watch/matches/{number}").json()["replay"]
    assert for_the_player.startswith("/files/")


def test_the_cache_downloads_a_zip_once_under_any_signature(arena, client, match, tmp_path, monkeypatch):
    first = match["participant1"]["botZipUrl"]
    monkeypatch.setattr("arena_server.files.direct.LIFETIME_SECONDS", 60)
    second = client.read(match)["participant1"]["botZipUrl"]
    assert first != second
    content = arena.http.get(first).content
    stated = client.rest("next-match/").json()["bot1"]["bot_zip_md5hash"]
    assert arena.http.get(first).headers["ETag"] == f'"{stated}"' == f'"{md5(content)}"'

    async def pin_both():
        async with Cache(tmp_path, 2**22) as cache:
            return [await cache.fetch(url) for url in (first, second)]

    with capture_logs() as logs:
        assert asyncio.run(pin_both()) == [digest_of(content)] * 2
    assert [log["event"] for log in logs if "digest" in log] == ["cache miss", "cache hit"]


def test_an_upload_that_is_missing_too_large_or_anothers_is_refused(arena, client, match, s3, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 10)
    slot, url = client.slot()
    result = client.result_for(match, bot1Log=slot)
    assert "Upload not found in storage" in client.graphql(SUBMIT, input=result).text
    arena.http.put(url, content=b"eleven long")
    assert "File too large" in client.graphql(SUBMIT, input=result).text
    assert s3.keys(f"{PREFIX}/uploads/") == []
    anothers = arena.client(uuid4().hex).upload(b"log")
    assert "does not belong" in client.graphql(SUBMIT, input=result | {"bot1Log": anothers}).text

    arena.http.put(url, content=b"short")
    assert client.data(SUBMIT, input=result)["submitResult"]["result"]
    assert replay_of(match).md5 == md5(b"replay")


def test_an_upload_that_is_replaced_after_its_size_was_checked_is_measured_again(
    arena, client, match, monkeypatch
):
    slot, url = client.slot()
    arena.http.put(url, content=b"small")
    copy = direct_bucket().copy

    def copy_after_a_put(*arguments):
        httpx.put(url, content=b"not so small", trust_env=False).raise_for_status()
        return copy(*arguments)

    monkeypatch.setattr(direct_bucket(), "copy", copy_after_a_put)
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "MAX_FILE_BYTES", 10)
        assert "File too large" in client.submit(match, replayFile=slot).text
    arena.http.put(url, content=b"small")
    client.finish(match, replayFile=slot)
    assert (replay_of(match).md5, replay_of(match).size_bytes) == (md5(b"not so small"), 12)


def test_a_file_whose_etag_is_no_md5_is_read_for_it(arena, client, match, s3):
    slot, url = client.slot()
    place = {"Bucket": s3.bucket, "Key": httpx.URL(url).path.removeprefix(f"/{s3.bucket}/")}
    place["UploadId"] = s3.client.create_multipart_upload(**place)["UploadId"]
    part = {"PartNumber": 1, "ETag": s3.client.upload_part(**place, PartNumber=1, Body=b"in parts")["ETag"]}
    assert "-1" in s3.client.complete_multipart_upload(**place, MultipartUpload={"Parts": [part]})["ETag"]
    client.finish(match, replayFile=slot)
    assert replay_of(match).md5 == md5(b"in parts")


def test_a_bucket_whose_etags_are_no_md5s_is_refused_at_the_start(s3, public_url):
    storage = BucketStorage(s3.bucket, uuid4().hex, public_url)
    storage.bucket.meta.client.meta.events.register(
        "after-call.s3.PutObject", lambda parsed, **_: parsed.update(ETag=f'"{uuid4().hex}"')
    )
    with pytest.raises(InputError, match="Unset ARENA_SERVER_BUCKET_URL"):
        storage.connect()


def test_overlapping_submissions_of_the_same_slots_store_one_result_and_leave_nothing(client, match, s3):
    client.upload(b"never named")
    result = client.result_for(match, bot1Log=b"log", bot1Data=b"not saved")
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: client.graphql(SUBMIT, input=result), range(4)))
    assert [reply.status_code for reply in replies if reply.is_server_error] == []
    assert sum("errors" not in reply.json() for reply in replies) == 1
    assert replay_of(match).content.read() == b"replay"

    sweeping.sweep()
    assert s3.keys(f"{PREFIX}/uploads/")
    sweep_in_two_days()
    assert not Upload.objects.exists()
    assert not StoredFile.objects.filter(md5=md5(b"not saved")).exists()
    assert set(s3.keys(PREFIX)) == {f"{PREFIX}/files/{file.content}" for file in StoredFile.objects.all()}


def test_files_are_stored_and_released_while_another_holds_the_lock(arena, client):
    client.slot()
    slot = Upload.objects.latest("pk")

    def fill_twice():
        with closing(connection):
            for content in (b"replaced", b"kept"):
                with StoredFile.storing(io.BytesIO(content)) as file:
                    uploads.fill({slot.pk: file})

    with ThreadPoolExecutor(1) as thread, exclusively():
        thread.submit(fill_twice).result(timeout=30)
    assert not StoredFile.objects.filter(md5=md5(b"replaced")).exists()


def test_a_file_goes_when_two_drop_its_last_references_at_once(arena, client):
    client.slot(), client.slot()
    slots = list(Upload.objects.order_by("-pk").values_list("pk", flat=True)[:2])
    with StoredFile.storing(io.BytesIO(b"shared")) as file:
        uploads.fill(dict.fromkeys(slots, file))
    both = threading.Barrier(2, timeout=30)

    def drop(slot):
        with closing(connection), transaction.atomic():
            Upload.objects.filter(pk=slot).delete()
            both.wait()
            release(file)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(drop, slots))
    assert not StoredFile.objects.filter(pk=file.pk).exists()

import asyncio
import resource
from urllib.parse import urlsplit

import pytest

from arena_core.errors import InputError, OutageError
from caching_server.messages import MAX_FILE_BYTES

from tests.support.cache import KEY, Cache, digest_of


@pytest.fixture
def oversized(tmp_path):
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    yield tmp_path / "sparse"
    (tmp_path / "sparse").unlink()


async def test_an_oversized_file_is_bad_input_whether_fetched_or_uploaded(cache, origin, oversized):
    origin.on_disk["huge.zip"] = oversized
    with pytest.raises(InputError, match="no file over 5 GiB"):
        await cache.fetch(f"{origin.url}/huge.zip")
    with pytest.raises(InputError, match="no file over 5 GiB"):
        await cache.client.upload("match", oversized)


@pytest.mark.parametrize(
    "start", ["Content-Length: 11\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nb\r\neleven long\r\n"]
)
async def test_an_oversized_upload_is_refused_before_it_ends(cache, start, monkeypatch):
    monkeypatch.setattr("caching_server.messages.MAX_FILE_BYTES", 10)
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(cache.url).port)
    head = f"POST /v1/owners/match/files HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
    writer.write(f"{head}{start}".encode())
    assert b" 422 " in await reader.readline()
    writer.close()
    assert list(cache.folder.glob("*/*")) == []


async def test_a_disk_that_takes_no_more_is_an_outage_and_leaves_no_bad_bytes(origin, tmp_path):
    origin.files["big.zip"] = big = bytes(5 * 2**20)
    async with Cache(tmp_path, capacity_bytes=6 * 2**20) as cache:
        await cache.fetch(f"{origin.url}/bot.zip")
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 * 2**20, usual[1]))
        try:
            with pytest.raises(OutageError, match="disk is full"):
                await cache.fetch(f"{origin.url}/big.zip")
            assert await cache.get(await cache.fetch(f"{origin.url}/bot.zip")) == b"first"
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert [file.read_bytes() for file in cache.folder.glob("*/*")] == [b"first"]
        assert await cache.fetch(f"{origin.url}/big.zip") == digest_of(big)
    assert origin.statuses == [200, 200, 304, 200]

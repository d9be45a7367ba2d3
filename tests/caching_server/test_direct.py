from contextlib import aclosing

import pytest

from arena_core.attempt import Report
from arena_core.errors import InputError, OutageError
from arena_core.verdict import Reason, Verdict
from caching_server.direct import DirectCache
from caching_server.messages import Wanted

from tests.support.cache import Cache, digest_of

WIN = Report(verdict=Verdict.played(1, Reason.RULES, "Over."))


@pytest.fixture
async def direct(tmp_path):
    async with aclosing(DirectCache(tmp_path / "cache", 1000)) as direct:
        yield direct


async def test_it_opens_what_a_server_stored(tmp_path):
    async with Cache(tmp_path, capacity_bytes=1000) as served:
        digest = await served.put(b"replay")
        await served.client.add_report("match", 1, WIN)
    async with aclosing(DirectCache(served.folder, 1000)) as direct:
        await direct.download(digest, tmp_path / "copy")
        assert ((tmp_path / "copy").read_bytes(), await direct.report("match", 1)) == (b"replay", WIN)


async def test_a_file_is_kept_until_it_is_released(direct, origin, tmp_path):
    origin.files["bot.zip"] = bytes(600)
    digest = await direct.pin("match", Wanted(url=f"{origin.url}/bot.zip"))
    (tmp_path / "other").write_bytes(b"x" * 600)
    with pytest.raises(OutageError, match="pinned"):
        await direct.upload("next", tmp_path / "other")
    await direct.release("match")
    assert await direct.upload("next", tmp_path / "other") == digest_of(b"x" * 600)
    with pytest.raises(InputError, match="does not hold"):
        await direct.pin("match", Wanted(digest=digest))


async def test_a_damaged_file_is_not_handed_out(direct, tmp_path):
    (tmp_path / "file").write_bytes(b"whole")
    digest = await direct.upload("match", tmp_path / "file")
    (tmp_path / "cache" / digest.replace(":", "/")).write_bytes(b"holed")
    with pytest.raises(OutageError, match="damaged"):
        await direct.download(digest, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()

"""The old caching server's routes. A test named `weakness` is for one of that server's faults."""

import asyncio
import hashlib
import json
import tracemalloc

import httpx
import pytest

from caching_server.legacy import PART_BYTES, LegacyPort
from caching_server.origins import OriginRefusedError, Origins

from tests.support.cache import KEY, Cache, digest_of, running_origin
from tests.support.command_line import free_port
from tests.support.outside import shared
from tests.support.waiting import soon


def md5(content):
    return hashlib.md5(content).hexdigest()


def multipart_etag(content):
    parts = [hashlib.md5(content[at : at + PART_BYTES]).digest() for at in range(0, len(content), PART_BYTES)]
    return f"{md5(b''.join(parts))}-{len(parts)}"


class OldClient:
    """Calls the legacy port as the official client does."""

    def __init__(self, http, origin):
        self.http, self.origin = http, origin

    def asking(self, name="bot.zip", *, key="Bot_zip", md5hash=None, url=None, signature="good"):
        return {
            "uniqueKey": key,
            "url": url or f"{self.origin.url}/{name}?X-Amz-Signature={signature}",
            "md5hash": md5hash or md5(self.origin.files[name]),
        }

    async def download(self, *name, **fields):
        return await self.http.post("/download", json=self.asking(*name, **fields))

    async def upload(self, content, key="Bot_data"):
        return await self.http.post("/upload", params={"uniqueKey": key}, files={"file": (key, content)})

    @property
    def downloads(self):
        """How often the origin has sent a whole file."""
        return self.origin.statuses.count(200)


@pytest.fixture
def capacity_bytes():
    return 1000


@pytest.fixture
async def cache(tmp_path, origin, capacity_bytes):
    async with Cache(tmp_path, capacity_bytes, LegacyPort(free_port(), Origins.parse(origin.url))) as cache:
        yield cache


@pytest.fixture
async def old(cache, origin):
    url = f"http://127.0.0.1:{cache.legacy.port}"
    async with httpx.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=60) as http:
        yield OldClient(http, origin)


def stored(cache):
    return {file.read_bytes() for file in cache.folder.glob("*/*")}


async def test_each_port_serves_only_its_own_routes(cache, old):
    digest, key = await cache.put(b"private"), {"Authorization": f"Bearer {KEY}"}
    assert (await old.http.get("/healthz")).status_code == 200
    assert (await old.http.get(f"/v1/files/{digest}", headers=key)).status_code == 404
    assert (await old.http.post("/v1/owners/match/files", headers=key)).status_code == 404
    for route in ("download", "upload", "hash"):
        assert (await old.http.post(f"{cache.url}/{route}", headers=key)).status_code == 404


async def test_uploaded_bot_data_is_a_hit_at_its_new_address(old, origin):
    await old.upload(b"learned")
    origin.files["data_2"] = b"learned"
    assert (await old.download("data_2", key="Bot_data")).content == b"learned"
    assert origin.statuses == [206]


@pytest.mark.parametrize("capacity_bytes", [2**25])
@pytest.mark.parametrize("size", [PART_BYTES, PART_BYTES + 1])
async def test_a_file_stored_in_parts_is_known_by_both_of_its_hashes(old, origin, size):
    content = origin.files["large"] = bytes(size)
    origin.etag = lambda content: f'"{multipart_etag(content)}"'
    await old.upload(content)
    assert (await old.download("large", key="Bot_data")).content == content
    assert old.downloads == 0
    assert (await old.download("large", key="Map", md5hash=multipart_etag(content))).content == content


@pytest.mark.parametrize(("etag", "downloads"), [('"opaque"', 1), (None, 2)])
async def test_an_etag_that_is_no_hash_is_revalidated(old, origin, etag, downloads):
    origin.etag = lambda _: etag
    assert [(await old.download()).content for _ in range(2)] == [b"first"] * 2
    assert old.downloads == downloads


async def test_an_empty_file_is_served(old, origin):
    origin.files["empty"] = b""
    reply = await old.download("empty")
    assert (reply.status_code, reply.content) == (200, b"")


async def test_what_the_operator_has_fetched_is_not_downloaded_again(cache, old, origin):
    await cache.fetch(f"{origin.url}/bot.zip")
    assert (await old.download()).content == b"first"
    assert old.downloads == 1


@pytest.mark.parametrize("stated", [md5(b"second"), multipart_etag(b"second")])
async def test_weakness_bytes_that_do_not_match_the_hash_are_neither_served_nor_kept_under_it(
    old, origin, stated
):
    assert [(await old.download(md5hash=stated)).status_code for _ in range(2)] == [409, 409]
    origin.files["bot.zip"] = b"second"
    assert (await old.download(md5hash=stated)).content == b"second"


async def test_weakness_a_wrong_download_under_one_key_corrupts_no_other(old, origin):
    origin.files["other.zip"] = b"other"
    await old.download()
    await old.download("other.zip", key="Other_zip", md5hash=md5(b"first"))
    assert (await old.download()).content == b"first"
    assert old.downloads == 2


async def test_weakness_simultaneous_misses_share_one_download(old, origin):
    origin.download_gate.clear()
    replies = asyncio.gather(*(old.download(signature=n) for n in range(12)))
    await soon(lambda: origin.statuses.count(206) == 12)
    origin.download_gate.set()
    assert [reply.content for reply in await replies] == [b"first"] * 12
    assert old.downloads == 1


async def test_weakness_a_download_that_is_cut_short_leaves_nothing(cache, old, origin):
    origin.cuts_short = True
    assert (await old.download()).status_code == 500
    assert stored(cache) == set()


async def test_weakness_an_upload_does_not_displace_the_version_that_the_site_still_has(old, origin):
    origin.files.update(kept=b"kept", later=b"later")
    await old.download("kept", key="Bot_data")
    await old.upload(b"later")
    for name in ("kept", "later"):
        assert (await old.download(name, key="Bot_data")).content == origin.files[name]
    assert old.downloads == 1


async def test_weakness_a_restart_forgets_nothing(cache, old, origin):
    await old.download(), await old.upload(b"learned")
    origin.files["data"] = b"learned"
    await cache.stop(), await cache.start()
    assert (await old.download()).content == b"first"
    assert (await old.download("data", key="Bot_data")).content == b"learned"
    assert old.downloads == 1


async def test_weakness_the_least_recently_used_files_make_room(cache, old, origin):
    origin.files.update({name: name.encode() * 400 for name in "abc"})
    for name in "abac":
        await old.download(name)
    assert stored(cache) == {b"a" * 400, b"c" * 400}
    assert (await old.download("b")).content == b"b" * 400


@pytest.mark.parametrize("capacity_bytes", [2**27])
async def test_weakness_no_file_is_held_whole_in_memory(old, origin, tmp_path):
    size = 48 * 2**20
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(size)
        origin.on_disk["large"] = tmp_path / "large"
        stated = hashlib.file_digest(file, "md5").hexdigest()
        tracemalloc.start()
        try:
            async with old.http.stream(
                "POST", "/download", json=old.asking("large", md5hash=stated)
            ) as reply:
                received = sum([len(chunk) async for chunk in reply.aiter_bytes()])
            uploaded, hashed = await old.upload(file), await old.http.post("/hash", files={"file": file})
            _, peak_bytes = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert (received, uploaded.status_code, hashed.text) == (size, 200, stated)
    assert peak_bytes < size / 3


@pytest.mark.parametrize("has_etags", [True, False])
@pytest.mark.parametrize(
    ("asked", "status"),
    [({"signature": "expired"}, 500), ({"name": "missing"}, 500), ({"name": "public.map"}, 409)],
)
async def test_weakness_a_key_and_a_hash_alone_yield_no_private_bot(old, origin, has_etags, asked, status):
    origin.files["public.map"] = b"map"
    origin.etag = origin.etag if has_etags else lambda _: None
    await old.download()
    reply = await old.http.post("/download", json=old.asking(**asked, md5hash=md5(b"first")))
    assert reply.status_code == status
    assert b"first" not in reply.content


async def test_weakness_a_refused_url_does_not_share_anothers_download(old, origin):
    origin.download_gate.clear()
    honoured = asyncio.create_task(old.download())
    await soon(lambda: len(origin.requests) == 2)
    assert (await old.download(signature="expired")).status_code == 500
    origin.download_gate.set()
    assert (await honoured).content == b"first"


async def test_weakness_only_allowed_origins_are_fetched_even_by_redirect(old, origin):
    async with running_origin() as other:
        other.files["bot.zip"] = b"first"
        origin.redirects.update(away=f"{other.url}/bot.zip", home="/bot.zip")
        for url in (f"{other.url}/bot.zip", f"{origin.url}/away"):
            reply = await old.download(url=url)
            assert reply.status_code == 403
            assert other.url in reply.json()["message"]
        assert other.requests == []
    assert (await old.download(url=f"{origin.url}/home")).content == b"first"


async def test_weakness_nothing_steers_a_path(cache, old, tmp_path):
    for name in ("../escaped", str(tmp_path / "escaped")):
        assert (await old.download(md5hash=name)).status_code == 400
        assert (await old.download(key=name)).content == b"first"
        assert (await old.upload(b"first", key=name)).status_code == 200
    files = {path.name for path in tmp_path.rglob("*") if path.is_file() and "index.sqlite" not in path.name}
    assert files == {digest_of(b"first").removeprefix("sha256:")}


async def test_weakness_no_token_is_ever_sent(cache, old, origin):
    origin.files["aiarena.net"] = b"second"
    await cache.fetch(f"{origin.url}/aiarena.net", authorization="Token of-the-operator")
    origin.requests.clear()
    old.http.headers["Authorization"] = "Token of-the-caller"

    assert (await old.download("aiarena.net")).content == b"second"
    assert (await old.download(url=origin.url.replace("//", "//user:password@"))).status_code == 403

    assert not {"Authorization", "Cookie"} & {name for request in origin.requests for name in request.headers}


async def test_uploads_cannot_evict_a_pinned_file(cache, old):
    pinned = await cache.put(b"p" * 600)
    statuses = [(await old.upload(content)).status_code for content in (b"a" * 300, b"b" * 300, b"c" * 500)]
    assert statuses == [200, 200, 503]
    assert await cache.get(pinned) == b"p" * 600


async def test_an_upload_cannot_poison_another_key_even_with_an_md5_collision(old, origin):
    # Marc Stevens's published pair.
    twin = b"TEXTCOLLBYfGiJUETHQ4hAcKSMd5zYpgqf1YRDhkmxHkhPWptrkoyz28wnI9V0aHeAuaKnak"
    genuine = origin.files["bot.zip"] = twin.replace(b"4hAc", b"4hEc")
    assert md5(twin) == md5(genuine)
    await old.upload(twin, key="Other_zip")
    await old.upload(b"junk", key="Bot_zip")
    assert (await old.download()).content == genuine


PART = b'--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\nbytes'


@pytest.mark.parametrize("route", ["/upload?uniqueKey=k", "/hash"])
@pytest.mark.parametrize(
    ("content_type", "content"),
    [
        ("text/plain", b"bytes"),
        ("multipart/form-data", b"bytes"),
        ("multipart/form-data; boundary=b", b"bytes"),
        ("multipart/form-data; boundary=b", PART % b"other" + b"\r\n--b--\r\n"),
        ("multipart/form-data; boundary=b", PART % b"file"),
    ],
)
async def test_a_form_without_a_whole_file_is_a_400(cache, old, route, content_type, content):
    reply = await old.http.post(route, headers={"Content-Type": content_type}, content=content)
    assert (reply.status_code, stored(cache)) == (400, set())


@pytest.mark.parametrize(
    ("listed", "url", "is_allowed"),
    [
        ("http://127.0.0.1:9000, https://LOCALHOST/", "https://localhost:443/a", True),
        ("http://127.0.0.1:80", "http://127.0.0.1/a", True),
        ("http://[::1]:9000", "http://[::1]:9000/a", True),
        ("https://127.0.0.1:9000", "http://127.0.0.1:9000/a", False),
        ("http://127.0.0.1", "http://127.0.0.1:9000/a", False),
        ("http://127.0.0.1", "http://127.0.0.10/a", False),
        ("http://127.0.0.1", "http://127.0.0.1@127.0.0.2/a", False),
    ],
)
async def test_an_origin_is_an_exact_scheme_host_and_port(listed, url, is_allowed):
    check = Origins.parse(listed).check(httpx.Request("GET", url))
    if is_allowed:
        await check
    else:
        with pytest.raises(OriginRefusedError):
            await check


@pytest.mark.parametrize(
    "listed",
    [
        " , ",
        "*",
        "localhost",
        "ftp://localhost",
        "http://*",
        "http://localhost/a",
        "http://u@localhost",
        "http://localhost:99999",
        "http://[:]",
    ],
)
def test_what_is_not_a_list_of_origins_is_refused(listed):
    with pytest.raises(ValueError, match="not a"):
        Origins.parse(listed)


# The status that ours gives, and why its reply is not the old server's.
DIFFERENCES = {
    "download-after-upload": (500, "a URL that the origin refuses opens nothing"),
    "download-hit": (500, "a URL that the origin refuses opens nothing"),
    "download-wrong-hash": (409, "bytes that do not match the hash are not served"),
    "download-missing-hash": (400, "the body is our own, not ASP.NET's"),
    "upload-missing-key": (400, "the body is our own, not ASP.NET's"),
}
ZIP, DATA = b"thirteen byte", b"d" * 101
RECORDED_HASHES = {
    "e9e2371570daec2e7b70faa4f0f1eab8": md5(ZIP),
    "6b65ca8f7b9a40e51b113aeb95f81795": md5(DATA),
}


@pytest.mark.parametrize("case", [*DIFFERENCES, "download-miss", "download-origin-error", "hash", "upload"])
async def test_it_answers_as_the_old_server_did(old, origin, case):
    text = shared(f"contracts/recordings/cache-{case}.json").read_text()
    for theirs, ours in {
        "https://s3.example": origin.url,
        "http://cache.example": "",
        **RECORDED_HASHES,
    }.items():
        text = text.replace(theirs, ours)
    request, recorded = (json.loads(text)[part] for part in ("request", "response"))
    origin.files["a"] = ZIP
    if case == "download-hit":
        await old.download("a", key="AlphaBot_zip")
    if case == "download-after-upload":
        await old.upload(DATA, key="AlphaBot_data")

    files = dict.fromkeys(request.get("files", []), DATA)
    reply = await old.http.post(request["url"], json=request.get("json"), files=files)

    ours = reply.status_code, reply.headers.get("Content-Type") if reply.content else None, md5(reply.content)
    body_md5 = recorded["bytes"]["md5"] if "bytes" in recorded else md5(recorded.get("text", "").encode())
    theirs = recorded["status"], recorded["headers"].get("Content-Type"), body_md5
    if case in DIFFERENCES:
        assert ours != theirs
        assert reply.status_code == DIFFERENCES[case][0]
    else:
        assert ours == theirs

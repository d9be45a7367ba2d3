import asyncio
from datetime import timedelta
from urllib.parse import urlsplit

import httpx
import pytest

from arena_core.attempt import Report
from arena_core.errors import InputError, OutageError
from arena_core.verdict import Reason, Verdict
from caching_server.messages import Wanted
from caching_server.server import running_cache

from tests.support.cache import KEY, digest_of, ticket
from tests.support.waiting import soon

WIN, TIE = (Report(verdict=Verdict.played(winner, Reason.RULES, "Over.")) for winner in (1, None))
INPUT, OTHER = digest_of(b"input"), digest_of(b"other")


@pytest.mark.parametrize("content", [b"", b"bytes"])
async def test_an_upload_is_served_under_its_sha256(cache, content):
    assert await cache.put(content) == digest_of(content)
    assert await cache.get(digest_of(content)) == content


async def test_a_held_file_can_be_pinned_by_digest_and_released(cache):
    digest = await cache.put(bytes(600), "uploader")
    assert await cache.client.pin("match", Wanted(digest=digest)) == digest
    await cache.client.release("uploader")
    with pytest.raises(OutageError, match="cannot hold this file"):
        await cache.put(bytes(601))
    await cache.client.release("match")
    await cache.put(bytes(601))
    with pytest.raises(InputError, match="does not hold"):
        await cache.get(digest)
    with pytest.raises(InputError, match="does not hold"):
        await cache.client.pin("match", Wanted(digest=digest))


async def test_the_sender_of_a_large_file_is_told_that_it_cannot_fit(cache):
    with pytest.raises(OutageError, match="cannot hold this file"):
        await cache.put(bytes(20 * 2**20))


async def test_an_upload_that_breaks_off_leaves_nothing(cache):
    _, writer = await asyncio.open_connection("127.0.0.1", urlsplit(cache.url).port)
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\nContent-Length: 1000"
    writer.write(f"POST /v1/owners/match/files HTTP/1.1\r\n{headers}\r\n\r\nhalf".encode())
    await soon(lambda: any(cache.folder.glob("*/*")))
    writer.close()
    await soon(lambda: not any(cache.folder.glob("*/*")))
    assert await cache.put(bytes(1000)) == digest_of(bytes(1000))


async def test_the_client_keeps_no_file_that_fails_its_digest(cache, tmp_path):
    digest = await cache.put(b"input")
    (cache.folder / digest.replace(":", "/")).write_bytes(b"wrong")
    with pytest.raises(OutageError, match="damaged"):
        await cache.client.download(digest, tmp_path / "file")
    assert not (tmp_path / "file").exists()


async def test_a_ticket_opens_its_own_inputs_uploads_and_report(cache):
    await cache.put(b"input")
    proxy = cache.client_with(ticket(inputs=[INPUT]))
    assert await cache.get(INPUT, proxy) == b"input"
    assert await cache.get(await cache.put(b"replay", client=proxy)) == b"replay"
    await proxy.add_report("match", 1, WIN)
    assert await cache.client.report("match", 1) == WIN


BEYOND_A_TICKET = {
    "read another file": lambda cache, client: cache.get(OTHER, client),
    "upload for another match": lambda cache, client: cache.put(b"replay", "another", client),
    "report for another match": lambda cache, client: client.add_report("another", 1, WIN),
    "report for another attempt": lambda cache, client: client.add_report("match", 2, WIN),
    "read a report": lambda cache, client: client.report("match", 1),
    "fetch": lambda cache, client: client.pin("match", Wanted(url=f"{cache.url}/healthz")),
    "pin": lambda cache, client: client.pin("match", Wanted(digest=INPUT)),
    "renew": lambda cache, client: client.renew(["match"]),
    "release": lambda cache, client: client.release("match"),
}


@pytest.mark.parametrize("call", BEYOND_A_TICKET.values(), ids=BEYOND_A_TICKET)
async def test_only_the_key_can(cache, call):
    await cache.put(b"input")
    await cache.put(b"other")
    with pytest.raises(OutageError, match="refused this key or ticket"):
        await call(cache, cache.client_with(ticket(inputs=[INPUT])))
    await call(cache, cache.client)


def with_the_signature_of(signed, another):
    return f"{signed.rpartition('.')[0]}.{another.rpartition('.')[2]}"


WORTHLESS = {
    "expired": ticket(inputs=[INPUT], lifetime=timedelta(seconds=-1)),
    "signed with another key": ticket(inputs=[INPUT], key="another key"),
    "altered": with_the_signature_of(ticket(inputs=[INPUT]), ticket()),
    "part of the key": KEY[:-1],
}


@pytest.mark.parametrize("credential", WORTHLESS.values(), ids=WORTHLESS)
async def test_a_worthless_credential_opens_nothing(cache, credential):
    await cache.put(b"input")
    client = cache.client_with(credential)
    for call in (
        cache.get(INPUT, client),
        cache.put(b"x", client=client),
        client.add_report("match", 1, WIN),
    ):
        with pytest.raises(OutageError, match="refused this key or ticket"):
            await call


@pytest.mark.parametrize("headers", [{}, {"Authorization": b"Bearer \xff"}])
async def test_only_the_health_check_needs_no_credential(cache, headers):
    await cache.put(b"input")
    async with httpx.AsyncClient(base_url=cache.url, headers=headers, trust_env=False) as http:
        assert (await http.get("/healthz")).status_code == 200
        assert (await http.get(f"/v1/files/{INPUT}")).status_code == 403


async def test_an_attempts_first_report_stands_through_a_restart_until_release(cache):
    for attempt, report in ((1, WIN), (1, TIE), (2, TIE)):
        await cache.client.add_report("match", attempt, report)
    await cache.stop()
    await cache.start()
    assert [await cache.client.report("match", attempt) for attempt in (1, 2, 3)] == [WIN, TIE, None]
    await cache.client.release("match")
    assert await cache.client.report("match", 1) is None


async def test_a_malformed_report_does_not_take_the_place_of_the_real_one(cache):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {ticket()}"}, trust_env=False) as http:
        response = await http.put(f"{cache.url}/v1/owners/match/reports/1", json={"verdict": "won"})
    assert response.status_code == 400
    await cache.client.add_report("match", 1, WIN)
    assert await cache.client.report("match", 1) == WIN


async def test_all_who_listen_hear_of_each_report_and_a_ticket_may_not(cache):
    heard = [[], []]
    listening = [asyncio.create_task(cache.client.listen(owners.append)) for owners in heard]
    for attempt in range(1, 500):  # Until both have connected
        await cache.client.add_report("first", attempt, TIE)
        if all(heard):
            break
    await cache.client.add_report("second", 1, WIN)
    await soon(lambda: all(owners[-1] == "second" for owners in heard))
    assert {*heard[0], *heard[1]} == {"first", "second"}
    for task in listening:
        task.cancel()
    with pytest.raises(OutageError, match="refused"):
        await cache.client_with(ticket()).listen(print)


async def test_a_cache_that_is_down_is_an_outage(cache):
    await cache.stop()
    with pytest.raises(OutageError, match="Check that it is running"):
        await cache.client_with(KEY).renew([])


async def test_a_port_that_is_taken_is_bad_input(cache, tmp_path):
    with pytest.raises(InputError, match="Choose another"):
        async with running_cache(tmp_path / "b", capacity_bytes=1, key=KEY, port=urlsplit(cache.url).port):
            pass


async def test_a_commands_ticket_opens_its_own_files_and_no_report(cache):
    await cache.put(b"other", "match")
    client = cache.client_with(ticket(owner="run", attempt=None, inputs=[INPUT]))
    await cache.put(b"input", "run", client)
    assert await cache.get(INPUT, client) == b"input"
    for refused in (
        lambda: cache.get(OTHER, client),
        lambda: cache.put(b"input", "match", client),
        lambda: client.add_report("run", 1, WIN),
        lambda: client.add_report("match", 1, WIN),
        lambda: client.pin("run", Wanted(digest=OTHER)),
        lambda: client.release("match"),
    ):
        with pytest.raises(OutageError, match="refused"):
            await refused()
    await client.release("run")

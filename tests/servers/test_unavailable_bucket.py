import asyncio

from arena_core.attempt import Report
from arena_core.errors import OutageError
from arena_core.verdict import Reason, Verdict
from caching_server.messages import Wanted

WIN, TIE = (Report(verdict=Verdict.played(winner, Reason.RULES, "Over.")) for winner in (1, None))


async def test_a_bucket_that_stops_is_an_outage_until_it_is_back(replica, s3):
    first, second = await replica(), await replica()
    digest = await first.put(b"replay")
    await first.client.add_report("match", 1, WIN)
    s3.stop()
    try:
        failures = await asyncio.gather(
            second.client.renew([]),
            second.get(digest),
            second.client.pin("another", Wanted(digest=digest)),
            second.client.report("match", 1),
            second.client.add_report("match", 2, TIE),
            second.client.release("match"),
            first.put(b"log"),
            return_exceptions=True,
        )
    finally:
        await asyncio.to_thread(s3.start)
    assert [(type(failure), failure.reason) for failure in failures] == [(OutageError, "BucketFailed")] * 7
    await second.client.renew([])
    assert await second.get(digest) == b"replay"
    assert await second.client.report("match", 1) == WIN

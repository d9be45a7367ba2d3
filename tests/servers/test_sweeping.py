"""The bucket sheds what nobody pins, and nothing else."""

import io
import itertools
import time

import pytest

from caching_server.bucket import SPARED_SECONDS, Bucket
from caching_server.store import PIN_SECONDS

from tests.support.cache import digest_of


def pin(bucket, owner, content):
    assert bucket.pin(owner, digest_of(content), io.BytesIO(content))


def holds(bucket, content):
    return b"".join(bucket.read(digest_of(content)) or []) == content


def in_two_days():
    return time.time() + 2 * SPARED_SECONDS


def test_a_file_goes_when_it_is_old_and_its_last_owner_has_let_go(bucket, s3, prefix):
    pin(bucket, "first", b"bot")
    pin(bucket, "second", b"bot")
    bucket.release("first")
    bucket.sweep(in_two_days())
    bucket.release("second")
    bucket.sweep()
    assert holds(bucket, b"bot")
    bucket.sweep(in_two_days())
    assert not holds(bucket, b"bot")
    bucket.sweep(in_two_days())
    assert s3.keys(prefix) == []


async def test_an_owner_expires_unless_some_replica_renews_it(bucket, replica):
    for owner in ("renewed", "forgotten"):
        pin(bucket, owner, owner.encode())
        bucket.add_report(owner, 1, b"report")
    between = int(time.time()) + 1  # S3 dates objects in whole seconds.
    cache = await replica()
    while time.time() < between + 1:
        await cache.client.renew([])
    await cache.client.renew(["renewed"])
    bucket.sweep(between + PIN_SECONDS)
    assert (holds(bucket, b"renewed"), bucket.report("renewed", 1)) == (True, b"report")
    assert (holds(bucket, b"forgotten"), bucket.report("forgotten", 1)) == (False, None)


def interrupted(bucket, moment, interruption):
    """Runs `interruption` just before the bucket's request of that number. The list says whether it ran."""
    requests, ran = itertools.count(), []

    def before_request(**_):
        if next(requests) == moment:
            ran.append(interruption())

    bucket._s3.meta.events.register("before-call.s3", before_request)
    return ran


@pytest.mark.parametrize("has_the_file", [True, False])
@pytest.mark.parametrize("outer", ["sweep", "pin"])
def test_an_acknowledged_pin_survives_a_sweep_at_any_moment(bucket, s3, prefix, outer, has_the_file):
    acknowledged = []
    actions = {
        "sweep": lambda replica: replica.sweep(in_two_days()),
        "pin": lambda replica: acknowledged.append(
            replica.pin("new", digest_of(b"bot"), io.BytesIO(b"bot") if has_the_file else None)
        ),
    }
    action, (other_action,) = actions.pop(outer), actions.values()
    replica = Bucket(s3.bucket, prefix)
    for moment in range(20):
        pin(bucket, "old", b"bot")
        bucket.release("old")
        ran = interrupted(replica, moment, lambda: other_action(bucket))
        action(replica)
        if not ran:
            break
        assert holds(bucket, b"bot") == acknowledged[-1], moment
        bucket.release("new")
        for _ in range(2):
            bucket.sweep(in_two_days())
        assert s3.keys(prefix) == []
    assert not ran
    assert all(acknowledged) if has_the_file else any(acknowledged)

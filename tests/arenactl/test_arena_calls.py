"""What a match costs its arena. Times depend on the machine, and counts do not."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena_server import serving
from arena_server.embedded import running_arena

from tests.support.command_line import arenactl

pytestmark = pytest.mark.slow

CALLS = {
    "GET api": 1,  # Is the token still good?
    "POST graphql": 5,  # The claim, a read before staging and one before delivery, upload slots, the result
    "GET files": 2,  # Is each zip unchanged?
    "PUT uploads": 4,  # The replay and three logs
}


def fill():
    from arena_server import manage

    manage.add_examples()
    manage.add_user("client", client=True)
    manage.add_match("Greedy", "Random", count=4)
    return manage.add_token("client")


def test_a_match_keeps_to_its_budget_of_calls(tmp_path, monkeypatch):
    calls, usual = Counter(), serving.limiting_uploads

    def counting(application):
        async def count(scope, receive, send):
            calls[f"{scope['method']} {scope['path'].split('/')[1]}"] += 1
            await application(scope, receive, send)

        return usual(count)

    def calls_for(matches):
        calls.clear()
        short = ("--game=chess", "--set=maxPlies=2", "--allow-unconfined", f"--matches={matches}")
        done = arenactl("run", "--arena", url, *short, ARENA_TOKEN=token, ARENA_STATE_DIR=tmp_path / "state")
        assert done.returncode == 0, done.stderr
        return calls.copy()

    monkeypatch.setattr(serving, "limiting_uploads", counting)
    with running_arena(tmp_path / "arena") as url, ThreadPoolExecutor(1) as thread:
        token = thread.submit(fill).result()
        one, three = calls_for(1), calls_for(3)
    assert {call: count / 2 for call, count in (three - one).items()} == CALLS

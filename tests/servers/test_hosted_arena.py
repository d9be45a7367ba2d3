"""Our arena on PostgreSQL and S3, with two replicas that share no folder."""

import subprocess
from contextlib import ExitStack, suppress

import httpx
import psycopg
import pytest

from arena_client.api.client import ArenaApi
from arena_server.startup import open_arena

from tests.support.arena import SUBMIT, Caller
from tests.support.backups import contents, filled_arena
from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment, free_port
from tests.support.outside import REPOSITORY
from tests.support.postgres import running_postgres
from tests.support.release import released_code
from tests.support.seats import Socket, Visits
from tests.support.waiting import eventually

CLAIM_FOR_PEOPLE = """mutation {
    getNextMatch(holder: "one", abilities: [{botTypes: ["python", "person"]}]) { match { claimId } } }"""


@pytest.fixture
def hosted(s3, prefix):
    with running_postgres() as url:
        yield {
            "ARENA_SERVER_DATABASE_URL": url,
            "ARENA_SERVER_BUCKET": s3.bucket,
            "ARENA_SERVER_BUCKET_PREFIX": prefix,
        }


def replica(stack, folder, variables):
    port = free_port()
    command = [*ARENACTL, "server", "--port", str(port), "--dir", folder]
    process = stack.enter_context(subprocess.Popen(command, env=environment(**variables)))
    stack.callback(process.terminate)
    return stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60))


def is_up(http):
    with suppress(httpx.TransportError):
        return http.get("/healthz").is_success


@pytest.mark.timeout(300)
def test_an_arena_moves_there_by_a_backup_is_served_by_two_replicas_and_moves_back(
    hosted, s3, prefix, tmp_path
):
    def server(*arguments, folder, **variables):
        done = arenactl("server", *arguments, "--dir", tmp_path / folder, **variables)
        assert done.returncode == 0, done.stderr

    token = filled_arena(tmp_path)
    before = contents()
    server("backup", tmp_path / "there.tar", folder="arena")
    server("restore", tmp_path / "there.tar", folder="unused", **hosted)
    assert len(s3.keys(prefix)) == len(before["arena_server.StoredFile"])

    with ExitStack() as stack:
        limited = hosted | {"ARENA_SERVER_UPLOADS_AN_HOUR": 1}
        one, two = (Caller(replica(stack, tmp_path / name, limited), token) for name in ("one", "two"))
        eventually(lambda: is_up(one.http) and is_up(two.http))
        match = one.claim()
        assert two.claim()["databaseId"] == match["databaseId"]
        signed_by_one = httpx.URL(match["participant1"]["botZipUrl"]).raw_path.decode()
        assert two.http.get(signed_by_one, headers={"Range": "bytes=1-3"}).content == b"K\x03\x04"
        assert two.graphql(SUBMIT, input=one.result_for(match, replayFile=b"through both")).json()["data"]
        assert one.http.get(two.read(match)["result"]["replayFile"]).content == b"through both"
        uploads = [
            each.http.post("/graphql/", files={"0": b"x"}, headers=each.headers) for each in (one, two)
        ]
        assert [upload.status_code == 429 for upload in uploads] == [False, True]
        server("backup", tmp_path / "back.tar", folder="unused", **hosted)

    server("restore", tmp_path / "back.tar", folder="again")
    open_arena(tmp_path / "again")
    after = contents()
    assert after["arena_server.Result"][:2] == before["arena_server.Result"]
    assert after["arena_server.User"] == before["arena_server.User"]
    assert len(after["arena_server.Result"]) == 3
    assert not list(tmp_path.glob("one/files/*")) + list(tmp_path.glob("two/files/*"))


def test_the_releases_database_is_migrated_where_it_is(hosted, tmp_path):
    def server(*arguments, **code):
        done = arenactl("server", *arguments, "--dir=unused", cwd=tmp_path, **hosted, **code)
        assert done.returncode == 0, done.stderr

    def read(query):
        with psycopg.connect(hosted["ARENA_SERVER_DATABASE_URL"]) as database:
            return database.execute(query).fetchall()

    entries = "SELECT elo, losses, final_losses, place FROM arena_server_entry ORDER BY id"
    outcomes = "SELECT outcome FROM arena_server_participation ORDER BY id LIMIT 2"
    server("restore", REPOSITORY / "tests/stored/v1/forfeits.tar.xz", **released_code(tmp_path / "release"))
    before = read(entries)
    assert read(outcomes) == [("none",), ("none",)]
    server("add-user", "newcomer")
    assert (read(entries), read(outcomes)) == (before, [("loss",), ("win",)])


def test_postgresql_refuses_to_rewrite_the_ledger(hosted, tmp_path):
    for command in ("add-user alice", "grant-credits 500 alice"):
        assert arenactl("server", *command.split(), "--dir", tmp_path, **hosted).returncode == 0
    with psycopg.connect(hosted["ARENA_SERVER_DATABASE_URL"], autocommit=True) as database:
        for change in ("UPDATE credits_line SET amount = 9", "DELETE FROM credits_line"):
            with pytest.raises(psycopg.IntegrityError):
                database.execute(change)
        assert database.execute("SELECT amount FROM credits_line").fetchall() == [(500,)]


@pytest.mark.parametrize(
    ("variable", "value", "status", "words"),
    [
        ("DATABASE_URL", "mysql://arena:hunter2@127.0.0.1/arena", 2, "postgresql://USER"),
        ("DATABASE_URL", "postgresql://arena:hunter2@127.0.0.1:{port}/arena", 4, "Connection refused"),
        ("BUCKET_URL", "http://127.0.0.1:{port}", 2, "Set ARENA_SERVER_BUCKET too"),
        ("BUCKET", "absent", 2, "Cannot use the bucket absent"),
    ],
)
def test_a_wrong_setting_gets_one_line_without_the_password(s3, tmp_path, variable, value, status, words):
    wrong = {f"ARENA_SERVER_{variable}": value.format(port=free_port())}
    done = arenactl("server", "add-user", "x", "--dir", tmp_path, **wrong)
    assert_one_line(done, status, words)
    assert "hunter2" not in done.stderr


def test_a_seat_and_a_viewer_at_one_replica_hear_the_proxy_at_another(hosted, tmp_path):
    def server(*arguments):
        return arenactl("server", *arguments, "--dir", tmp_path / "unused", **hosted).stdout.strip()

    server("add-examples", "--game=poker"), server("add-user", "alice"), server("add-user", "one", "--client")
    token, long_line = server("add-token", "one"), "Ünïcode " * 9000
    with ExitStack() as stack:
        near, far = (replica(stack, tmp_path / name, hosted) for name in ("near", "far"))
        eventually(lambda: is_up(near) and is_up(far))
        alice = Visits(near, server("add-token", "alice"))
        number = alice.open("@me", "Shark")["match"]
        claim_id = Caller(far, token).data(CLAIM_FOR_PEOPLE)["getNextMatch"]["match"]["claimId"]
        key = ArenaApi(str(far.base_url), token).channel(number, claim_id).key
        proxy = stack.enter_context(Socket(far.base_url, f"/live/matches/{number}/channel", key))
        proxy.say(attempt=1, run="0" * 32)
        proxy.hear()
        viewer = stack.enter_context(
            Socket(near.base_url, near.get(f"/watch/matches/{number}").json()["socket"])
        )
        seat = stack.enter_context(Socket(near.base_url, "/live/seat"))
        seat.say(type="join", ticket=alice.ticket(number, 1), holder="the-holder")

        proxy.next_of("resume")
        proxy.say(type="lines", seat=1, first=0, lines=[long_line])
        proxy.say(type="frames", first=0, frames=["the table"])
        assert (seat.next_of("lines")["lines"], viewer.hear()["frames"]) == ([long_line], ["the table"])
        seat.say(type="resign")
        assert proxy.next_of("resign")["seat"] == 1

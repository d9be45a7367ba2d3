"""Live frames, the viewer's sandbox, the feed and webhooks."""

import base64
import hashlib
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena_core.verdict import Reason, Verdict

from tests.support.arena import manage
from tests.support.waiting import eventually

from arena_server.models import Competition  # isort: skip
from arena_server.watching.models import Frame, Message, Webhook  # isort: skip

HOSTILE = Verdict.played(
    1, Reason.RULES, "<script>x</script> @everyone [a](https://b.example) \x01"
).to_json()


@pytest.fixture
def match(arena, client):
    manage.add_round_robin("Cup", arena.bots(["A_a", "B"]), rounds=2)
    return client.claim()


def show(client, match, first, *frames, attempt=1):
    batch = {"attempt": attempt, "first": first, "frames": frames}
    return client.http.post(f"/api/matches/{match['databaseId']}/frames/", json=batch, headers=client.headers)


def state(arena, match, **query):
    return arena.http.get(f"/watch/matches/{match['databaseId']}", params=query)


def test_frames_reach_a_viewer_once_in_order_and_a_new_attempt_starts_over(arena, client, match):
    def seen(**known):
        answer = state(arena, match, **known).json()
        return answer["attempt"], answer["first"], answer["frames"]

    for first, frames in ((0, "ab"), (0, "ab"), (3, "d")):
        assert show(client, match, first, *frames).status_code == 204
    assert seen() == (1, 0, ["a", "b"])
    show(client, match, 2, "c")
    assert seen(attempt=1, frames=2) == (1, 2, ["c", "d"])
    show(client, match, 0, "x", attempt=2)
    assert seen(attempt=1, frames=4) == (2, 0, ["x"])


def test_the_playlist_has_live_matches_with_frames_and_then_replays_and_reads_no_seats(arena, client, match):
    client.finish(match)
    running = client.claim()
    assert arena.http.get("/watch/playlist").json() == {"matches": ["/watch/matches/1"]}
    show(client, running, 0, "a")
    with CaptureQueriesContext(connection) as queries:
        assert Client().get("/watch/playlist").json() == {"matches": ["/watch/matches/2", "/watch/matches/1"]}
    assert not [query for query in queries if "participation" in query["sql"]]


def test_nothing_but_frames_is_shown_until_the_end_and_then_the_replay_takes_over(arena, client, match):
    show(client, match, 0, "public")
    assert state(arena, match).json().keys() == {
        "status",
        "names",
        "title",
        "game",
        "viewer",
        "attempt",
        "first",
        "frames",
        "socket",
    }
    assert arena.http.get("/watch/playlist").json() == {"matches": [f"/watch/matches/{match['databaseId']}"]}
    client.finish(match, replayFile=b"with the hidden cards")
    assert arena.http.get(state(arena, match).json()["replay"]).text == "with the hidden cards"
    assert show(client, match, 1, "late").status_code == 409
    assert not Frame.objects.exists()


def test_only_the_client_that_plays_a_match_may_show_it(arena, client, match):
    assert show(arena.client("other"), match, 0, "x").status_code == 403
    assert show(arena.token_of("alice"), match, 0, "x").status_code == 403
    assert show(client, match, 0, "x" * 40_000).status_code == 400


def test_a_viewer_is_sandboxed_and_starcraft_has_none(arena):
    policy = arena.http.get("/watch/viewers/chess").headers["Content-Security-Policy"]
    assert policy.startswith("sandbox allow-scripts; default-src 'none'")
    assert arena.http.get("/watch/viewers/starcraft").status_code == 404


def test_the_feed_has_public_results_as_text_and_no_private_one(arena, client, match):
    def entries():
        root = ElementTree.fromstring(arena.http.get("/feed.atom").content)
        return [(each.findtext("{*}title"), each.findtext("{*}summary")) for each in root.findall("{*}entry")]

    client.finish(match, verdict=HOSTILE)
    [(title, summary)] = entries()
    assert title == f"{match['participant1']['name']} beat {match['participant2']['name']}"
    assert summary.startswith("&lt;script&gt;")
    Competition.objects.update(is_private=True)
    assert entries() == []
    assert arena.http.get(f"/competitions/{Competition.objects.get().pk}/feed.atom").status_code == 404
    assert state(arena, match).status_code == 404
    assert arena.http.get("/watch/playlist").json() == {"matches": []}


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.end_headers()
            server.got.append((self.path, self.headers, body))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_a_webhook_is_signed_and_sent_again_after_a_failure(client, match, receiver):
    hook = Webhook.objects.create(name="club", url=receiver.url)
    receiver.statuses.append(500)
    client.finish(match)
    eventually(
        lambda: Message.objects.filter(webhook__last_error="It answered 500.").update(due=timezone.now())
    )
    eventually(lambda: not Message.objects.exists())
    (_, first, _), (_, headers, body) = receiver.got
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{body}".encode()
    signature = hmac.new(base64.b64decode(hook.secret[6:]), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"
    assert first["webhook-id"] == headers["webhook-id"]
    assert [seat["eloChange"] for seat in json.loads(body)["data"]["seats"]] == [4, -4]


def test_discord_gets_plain_text_and_only_its_own_hook_hears_of_a_private_competition(
    client, match, receiver
):
    Competition.objects.update(is_private=True)
    Webhook.objects.create(name="all", url=f"{receiver.url}/all")
    Webhook.objects.create(
        name="own", url=f"{receiver.url}/own", format="discord", competition=Competition.objects.get()
    )
    client.finish(match, verdict=HOSTILE)
    eventually(lambda: not Message.objects.exists())
    [(path, _, body)] = receiver.got
    message = json.loads(body)
    assert (path, message["allowed_mentions"]) == ("/own", {"parse": []})
    assert r"A\_a" in message["embeds"][0]["title"]
    assert r"\@everyone \[a\]\(https\:" in message["embeds"][0]["description"]

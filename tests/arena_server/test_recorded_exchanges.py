"""Replays what was recorded from the real site: each request is sent to our arena in the same situation."""

import json
import re
from base64 import b64decode
from datetime import timedelta

import httpx
import pytest
from django.db.models import F

from arena_server.files import signing
from arena_server.ladder.upkeep import cancel_overdue
from arena_server.models import Bot, Entry, Match, Upload, User
from arena_server.staff.upkeep import set_switches

from tests.support.arena import global_id, manage, zip_of
from tests.support.outside import SHARED, shared

pytestmark = pytest.mark.slow

PREFIXES = (
    *("auth-", "http", "claim", "upload", "submit", "set-status", "match", "bot", "log", "download"),
    *("author-", "request-"),
)

# The status that our arena gives, and why its reply is not the site's.
DIFFERENCES = {
    "author-gql-create-no-data-flag": (200, "botDataEnabled has a default"),
    "author-gql-data-frozen": (200, "GraphQL too refuses Bot Data that a match would overwrite"),
    "author-rest-nested-entry": (200, "a zip that plays is accepted"),
    "author-rest-too-large": (400, "there is nobody to donate to"),
    "request-rest-free-tier": (201, "every author may request a match"),
    "claim-gql-errors-field-fresh": (200, "selecting `errors` does not lose the match"),
    "claim-rest-cannot-start": (200, "a round that cannot start is an empty queue"),
    "claim-rest-empty-cached": (201, "one client's empty reply does not pause the others"),
    "claim-rest-mirror-match": (201, "a bot can play itself"),
    "claim-rest-v3-multipart-etag": (201, "a hash is always the MD5"),
    "claim-rest-v3-no-data": (201, "v3 does without Bot Data"),
    "submit-gql-long-names": (200, "long names are accepted"),
    "submit-gql-race-mismatch": (200, "a race mismatch is stored without an error"),
    "submit-rest-ladder-disabled": (201, "a result is not thrown away while the ladder is off"),
    "submit-rest-other-client": (400, "another client's match is refused"),
}


class Situation:
    """The site's test data, as far as the recordings show it."""

    def __init__(self, arena, monkeypatch):
        self.arena, self.monkeypatch = arena, monkeypatch
        self.callers = {
            "ALICE": arena.token_of("alice"),
            "BOB": arena.token_of("bob"),
            "CAROL": arena.user("carol"),
            "STAFF": arena.user("staff", staff=True),
            "CLIENT_1": arena.client("client-1"),  # User 5, as in the recordings.
            "CLIENT_2": arena.client("client-2"),
            "CLIENT_UNTRUSTED": arena.client("client-untrusted", untrusted=True),
            "CLIENT_INACTIVE": arena.client("client-inactive"),
        }
        User.objects.filter(username="client-inactive").update(is_active=False)
        self.client = self.callers["CLIENT_1"]
        self.match_number, self.uploads, self.store_url = 1, [], None
        manage.add_map(arena.file("ExampleMapAIE.SC2Map", b"map bytes"))

    def ladder(self, first="AlphaBot", second="BetaBot"):
        data = zip_of({"games": "0"})
        self.arena.bot(first, race="T", data=data)
        manage.add_bot(
            self.arena.file("bot.zip", zip_of({second: "#!/bin/sh\n"})),
            name=second, owner="bob", race="Z", game=self.arena.game, data=self.arena.file("data.zip", data),
        )  # fmt: skip
        manage.add_round_robin("Ladder 1", [first, second], rounds=None, maps=["ExampleMapAIE"])

    def requested(self):
        self.ladder()
        self.match_number = manage.add_match("AlphaBot", "BetaBot", map_name="ExampleMapAIE")[0]

    def requested_of_public_bots(self):
        bots = self.arena.bots(["OpenA", "OpenB"], race="T", save_data=True, public=True)
        manage.add_match(*bots, map_name="ExampleMapAIE")

    def requested_of_bots_without_data(self):
        bots = self.arena.bot("FreshBot", race="P", save_data=True), self.arena.bot("NoDataBot")
        manage.add_match(*(bot.name for bot in bots), map_name="ExampleMapAIE")

    def queued_after_an_empty_reply(self):
        assert self.client.rest("next-match/").status_code == 200
        self.requested()

    def five_competitions(self):
        self.ladder()
        for number in range(2, 6):
            manage.add_round_robin(f"Ladder {number}", ["AlphaBot", "BetaBot"])
        Entry.objects.filter(competition=1, bot__name="BetaBot").delete()

    def held(self, *names):
        self.ladder(*names)
        self.claim()

    def claim(self):
        self.match = self.client.claim()
        self.store_url = self.match["participant1"]["botZipUrl"]

    def finished(self):
        self.held()
        files = {"arenaclientLog": b"log", "bot1Log": b"log", "bot1Tags": ["rush"], "bot2Tags": ["macro"]}
        self.client.finish(self.match, gameSteps=2240, **files)

    def two_finished_and_one_held(self):
        self.held()
        self.client.finish(self.match)
        self.client.finish(self.client.claim(), gameSteps=2240)
        self.claim()

    def timed_out(self):
        self.held()
        Match.objects.update(started=F("started") - timedelta(minutes=61))
        cancel_overdue()

    def filled(self, count):
        self.uploads += [self.client.upload(b"bytes") for _ in range(count)]

    def unfilled(self):
        upload, self.store_url = self.client.slot()
        self.uploads.append(upload)


def given(*steps):
    """Each step is the name of a method of `Situation`, or a function of one."""
    return lambda at: [getattr(at, step)() if isinstance(step, str) else step(at) for step in steps]


def filled(count):
    return lambda at: at.filled(count)


def switched(**switches):
    return lambda _: set_switches(**switches)


def store_url(url_from):
    return lambda at: setattr(at, "store_url", url_from(at))


NEED_NO_MATCH = (
    "auth-",
    "author-gql-create",
    "http",
    "upload",
    "set-status",
    "claim-gql-empty",
    "claim-rest-empty",
)
# Unless it is listed, a case finds client-1 holding a competition match.
SITUATIONS = {
    "author-gql-join": given("ladder", lambda _: Entry.objects.all().delete()),
    "author-gql-join-over-limit": given("five_competitions"),
    "claim-gql-errors-field-fresh": given("requested"),
    "claim-gql-ladder-disabled": given("held", switched(ladder=False)),
    "claim-gql-reissue-off": given("requested", "claim", switched(reissue=False)),
    "claim-gql-requested": given("requested"),
    "claim-gql-untrusted-private": given("requested"),
    "claim-gql-untrusted-public": given("requested_of_public_bots"),
    "claim-rest-cannot-start": given("ladder"),
    "claim-rest-empty-cached": given("queued_after_an_empty_reply"),
    "claim-rest-mirror-match": given("ladder", lambda _: manage.add_match("AlphaBot", "AlphaBot")),
    "claim-rest-v2": given("ladder"),
    "claim-rest-v2-data-disabled": given(
        "ladder", lambda _: Bot.objects.filter(name="AlphaBot").update(data_enabled=False)
    ),
    "claim-rest-v2-no-data": given("requested_of_bots_without_data"),
    "claim-rest-v3-no-data": given("requested_of_bots_without_data"),
    "download-expired": given(lambda at: at.monkeypatch.setattr(signing, "LIFETIME_SECONDS", -1), "held"),
    "download-map": given("held", store_url(lambda at: at.match["map"]["downloadLink"])),
    "download-unsigned": given("held", store_url(lambda at: at.store_url.partition("?")[0])),
    "download-zip-replaced": given("held", lambda at: at.arena.bot("AlphaBot", code="new")),
    "log-read-gql-unrelated-user": given("finished"),
    "log-read-other": given("finished"),
    "log-read-owner": given("finished"),
    "match-list-assigned": given("two_finished_and_one_held"),
    "match-status-gql-finished": given("finished"),
    "match-status-gql-timed-out": given("timed_out"),
    "match-status-rest-finished": given("finished"),
    "submit-gql": given("held", filled(6)),
    "submit-gql-data-on-error": given("held", filled(1)),
    "submit-gql-data-requested-match": given("requested", "claim", filled(2)),
    "submit-gql-data-upload-not-filled": given("held", filled(1), "unfilled"),
    "submit-gql-duplicate": given("finished", filled(1)),
    "submit-gql-duplicate-same-uploads": given(
        "finished", filled(6), lambda _: Upload.objects.all().delete()
    ),
    "submit-gql-ladder-disabled": given("held", filled(1), switched(ladder=False)),
    "submit-gql-long-names": given(lambda at: at.held("a" * 50, "b" * 50), filled(1)),
    "submit-gql-timed-out": given("timed_out", filled(1)),
    "submit-gql-unknown-match": given(lambda at: setattr(at, "match_number", 999999)),
    "submit-gql-upload-not-filled": given("held", "unfilled"),
    "submit-gql-upload-used-twice": given("held", filled(1)),
    "submit-gql-zero-byte-files": given(
        "held", lambda at: at.uploads.extend(map(at.client.upload, [b"", b""]))
    ),
    "submit-rest-cancelled": given("timed_out"),
    "submit-rest-duplicate": given("finished"),
    "submit-rest-ladder-disabled": given("held", switched(ladder=False)),
    "submit-rest-long-names": given(lambda at: at.held("a" * 50, "b" * 50)),
    "submit-rest-not-started": given("requested"),
    "upload-put": given("unfilled"),
    "upload-put-chunked": given("unfilled"),
}


def content(file, case):
    """Only a file's size was recorded, and an author's small files were zips."""
    if not case.startswith("author") or file["size"] > 2**20:
        return b"x" * file["size"]
    return zip_of({"Bot/run.py" if "nested" in case else "run.py": "print('new')"})


def replay(request, at, case):
    """Send the recorded request, with our tokens, ids and signed URL in the place of the site's."""
    headers = dict(request["headers"])
    if caller := at.callers.get(headers.get("Authorization", "").removeprefix("Token TOKEN_OF_")):
        headers.update(caller.headers)
    url = httpx.URL(request["url"])
    if url.host == "s3.example":
        body = iter([b"x"]) if headers.pop("Transfer-Encoding", None) else b"x" * ("bytes" in request)
        return at.arena.http.request(request["method"], at.store_url, headers=headers, content=body)

    path = re.sub(r"(/|match=)[0-9]+\b", r"\g<1>1", url.raw_path.decode())
    if "form" in request or "files" in request:
        del headers["Content-Type"]
        form = {
            field: at.match_number if field == "match" else text
            for field, text in request.get("form", {}).items()
        }
        files = {field: (f["filename"], content(f, case)) for field, f in request.get("files", {}).items()}
        return at.arena.http.request(request["method"], path, headers=headers, data=form, files=files)

    body = request.get("text") or json.dumps(request.get("json"))
    body = re.sub(r'"match": [0-9]+', f'"match": {at.match_number}', body)
    body = re.sub(r"TWF0Y2hUeXBl[\w=]+", global_id("MatchType", at.match_number), body)
    body = re.sub(r"Q29tcGV0aXRpb25UeXBl[\w=]+", global_id("CompetitionType", 1), body)
    body = body.replace(global_id("BotType", 33), global_id("BotType", 2))
    upload_ids = re.compile(r"VGVtcG9yYXJ5VXBsb2Fk[\w=]+")
    ours = dict(zip(dict.fromkeys(upload_ids.findall(body)), at.uploads, strict=True))
    body = upload_ids.sub(lambda theirs: ours[theirs[0]], body)
    return at.arena.http.request(request["method"], path, headers=headers, content=body)


VARYING = {
    r"https?://.*": "a URL",
    r"\d{4}-.*T.*Z": "a time in Z",
    r"\d{4}-.*T.*\+00:00": "a time with an offset",
    r"[0-9a-f]{32}": "an MD5",
    r"[0-9a-f-]{36}": "a UUID",
    r"alice|carol": "an author",
    r"L0\d|AlphaBot|BetaBot": "a bot",
}
# The GraphQL library and Django wrap these in words of their own, which differ between versions.
WRAPPED = re.compile(
    r"Cannot find \w+ with ID|Invalid ID format|Float cannot represent|A win/loss or tie [\w ]+"
)


def shape(value, key=None):
    """The value, with whatever must differ between two arenas replaced by what kind of thing it is."""
    if isinstance(value, dict):
        return {key: shape(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [shape(inner) for inner in value]
    if type(value) is int and key not in ("gameSteps", "game_steps", "participant_number", "number"):
        return "a number"
    if not isinstance(value, str):
        return value
    if key == "id":
        return b64decode(value).partition(b":")[0]
    if key == "message" and (found := WRAPPED.search(value)):
        return found[0]
    return next((kind for pattern, kind in VARYING.items() if re.fullmatch(pattern, value)), value)


def outline(status, headers, body, recorded):
    compared = recorded["headers"].keys()
    if recorded["headers"].get("Content-Type") == "application/xml":
        compared = []  # The object store's own error page.
    return (
        status,
        {name: re.sub(r'^"\w{32}"$|\d+(?=_|$)', "*", headers.get(name, "")) for name in compared},
        shape(body),
    )


def cases():
    names = (file.stem for file in sorted(SHARED.glob("contracts/recordings/*.json")))
    return [name for name in names if name.startswith(PREFIXES)]


@pytest.mark.parametrize("case", cases())
def test_our_arena_answers_as_the_site_did(arena, monkeypatch, case):
    recording = json.loads(shared(f"contracts/recordings/{case}.json").read_text())
    situation = Situation(arena, monkeypatch)
    SITUATIONS.get(case, given() if case.startswith(NEED_NO_MATCH) else given("held"))(situation)

    reply = replay(recording["request"], situation, case)

    recorded = recording["response"]
    ours = outline(reply.status_code, reply.headers, reply.json() if "json" in recorded else None, recorded)
    theirs = outline(recorded["status"], recorded["headers"], recorded.get("json"), recorded)
    if case in DIFFERENCES:
        assert ours != theirs
        assert reply.status_code == DIFFERENCES[case][0]
        assert ("errors" in reply.json()) == (case == "author-gql-data-frozen")
    else:
        assert ours == theirs

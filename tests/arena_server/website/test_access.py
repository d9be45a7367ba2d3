"""Every route of the server, tried by everybody. Each sends a token and, if they can sign in, a cookie."""

import re
from dataclasses import dataclass, field

import httpx
import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.test import Client, RequestFactory, override_settings
from django.urls import URLResolver, get_resolver, resolve

from tests.support.arena import CLAIM, READ, global_id, manage, zip_of
from tests.support.ladder import user
from tests.support.website import CSRF, furnish, session_of

# isort: split
from allauth.account.models import EmailAddress, EmailConfirmationHMAC

from arena_server.accounts.passwords import reset_link
from arena_server.files import downloads
from arena_server.files.signing import signed_url
from arena_server.models import Map, Token, Upload
from arena_server.options import Options
from arena_server.rooms.seating import open_room

pytestmark = pytest.mark.slow

ROLES = {"stranger": None, "other author": "bob", "owner": "alice", "client": "referee", "staff": "staff"}
LOGIN = "sent to sign in"
DONE = "done, and sent on"
ZIP = zip_of({"run.py": "print(2)"})

EVERYONE = (200, 200, 200, 200, 200)
SIGNED_IN = (LOGIN, 200, 200, LOGIN, 200)
SIGNED_IN_DO = (LOGIN, DONE, DONE, LOGIN, DONE)
OWNER_DOES = (LOGIN, 403, DONE, LOGIN, 403)
OWNER_AND_STAFF = (404, 404, 200, 404, 200)
ANY_TOKEN = (403, 200, 200, 200, 200)
ANY_AUTHOR = (403, 200, 200, 409, 200)
ANY_AUTHOR_MAKES = (403, 201, 201, 409, 201)
CLIENT_AND_STAFF = (403, 403, 403, 200, 200)
ONLY_STAFF = (LOGIN, 403, 403, LOGIN, 200)


@dataclass
class Case:
    request: str
    """A method and a path."""
    answers: tuple
    """For a stranger, another author, the owner, a client and staff."""
    form: dict = field(default_factory=dict)
    json: dict | None = None


def client_calls(at, claims, results):
    return [
        Case(f"POST {at}{claims}/", (403, 403, 403, 201, 200)),
        Case(f"GET {at}{claims}/{{played}}/{{seat}}/zip/", CLIENT_AND_STAFF),
        Case(f"GET {at}{claims}/{{played}}/{{seat}}/data/", CLIENT_AND_STAFF),
        Case(
            f"POST {at}{results}/",
            (403, 403, 403, 201, 400),
            {"match": "{running}", "type": "Error", "game_steps": "0"},
        ),
    ]


PAGES = [
    *(
        Case(f"GET {path}", EVERYONE)
        for path in (
            *(
                "/",
                "/api/v1/",
                "/healthz",
                "/static/website/site.css",
                "/signup/",
                "/login/",
                "/queue/",
                "/stream",
            ),
            *("/competitions/", "/seasons/{season}/", "/competitions/{cup}/bracket/", "/users/{alice}/"),
            *("/bots/", "/matches/", "/feed.atom", "/watch/playlist", "/watch/viewers/chess"),
            *("/users/", "/games/", "/games/poker/", "/games/poker/starters/python.zip"),
            *("/wiki/", "/wiki/openings/", "/wiki/openings/history/", "/wiki/openings/history/1/"),
        )
    ),
    *(
        Case(f"GET /competitions/{competition}/{page}", answers)
        for page in ("", "matches/", "rules/", "teams/", "standings.csv", "matches.csv")
        for competition, answers in (("{ladder}", EVERYONE), ("{course}", OWNER_AND_STAFF))
    ),
    *(
        Case(f"GET /bots/{bot}/{page}", answers)
        for page in ("", "matches/", "opponents/", "win-rates/", "against/{bot}/")
        for bot, answers in (("{bot}", EVERYONE), ("{hidden_bot}", OWNER_AND_STAFF))
    ),
    *(
        Case(f"GET {path % match}", answers)
        for path in ("/matches/%s/", "/matches/%s/replay", "/matches/%s/client-log.zip", "/watch/matches/%s")
        for match, answers in (("{played}", EVERYONE), ("{hidden_match}", OWNER_AND_STAFF))
    ),
    *(
        Case(f"GET {place}{part}", answers)
        for part in ("badge.svg", "embed/")
        for place, answers in (
            ("/games/tiles/", EVERYONE),
            ("/competitions/{ladder}/", EVERYONE),
            ("/competitions/{course}/", (404, 404, 404, 404, 404)),
        )
    ),
    Case(
        "POST /competitions/{ladder}/communities/",
        (LOGIN, 403, 403, LOGIN, DONE),
        {"community": "Chat", "url": "https://chat.test/"},
    ),
    Case("GET /my/credits/bought/", SIGNED_IN_DO),
    Case("POST /my/credits/buy/1/", (LOGIN, 404, 404, LOGIN, 404)),  # This arena sells nothing.
    Case("GET /competitions/{ladder}/feed.atom", EVERYONE),
    Case("GET /competitions/{course}/feed.atom", (404, 404, 404, 404, 404)),
    *(
        Case(f"GET /competitions/{{ladder}}/{page}", ONLY_STAFF)
        for page in ("archive.zip", "host/", "host/marks.csv")
    ),
    Case("POST /competitions/{ladder}/host/status/", ONLY_STAFF, {"status": "paused"}),
    Case("GET /bots/{bot}/bot.zip", OWNER_AND_STAFF),
    Case("GET /bots/{bot}/data.zip", OWNER_AND_STAFF),
    Case("GET /bots/{bot}/versions/1.zip", OWNER_AND_STAFF),
    Case("GET /bots/{bot}/data/{data}.zip", OWNER_AND_STAFF),
    Case("GET /matches/{played}/logs/{seat}.zip", OWNER_AND_STAFF),
    Case("GET /matches/{played}/logs/{seat}/", (LOGIN, 404, 200, LOGIN, 200)),
    *(
        Case(f"GET {path}", SIGNED_IN)
        for path in (
            *("/my/bots/", "/my/bots/new/", "/my/requests/", "/my/account/", "/my/account/password/"),
            *("/join/", "/my/credits/", "/my/competitions/", "/wiki/_new/", "/wiki/openings/edit/"),
        )
    ),
    Case("GET /my/bots/{bot}/", (LOGIN, 403, 200, LOGIN, 403)),
    Case("GET /my/bots/new/agent/", SIGNED_IN),
    Case("GET /my/favourites/", SIGNED_IN),
    *(
        Case(f"POST /my/favourites/{match}/{deed}/", answers)
        for deed in ("add", "queue", "remove")
        for match, answers in (
            ("{played}", SIGNED_IN_DO),
            ("{hidden_match}", (LOGIN, 404, DONE, LOGIN, DONE)),
        )
    ),
    Case("GET /my/bots/{bot}/agent/", (LOGIN, 403, 404, LOGIN, 403)),  # Its game has no agent.
    Case("GET /my/bots/{hidden_bot}/", (LOGIN, 404, 200, LOGIN, 403)),
    Case("POST /my/bots/new/", SIGNED_IN_DO, {"name": "New", "game": "tiles", "zip": ZIP}),
    Case("POST /my/bots/{bot}/rename/", OWNER_DOES, {"name": "Other"}),
    Case("POST /my/bots/{bot}/delete/", (LOGIN, 403, 200, LOGIN, 403)),
    Case("POST /my/bots/{bot}/settings/", OWNER_DOES, {"zip_is_public": "on"}),
    Case("POST /my/bots/{bot}/versions/", OWNER_DOES, {"zip": ZIP}),
    Case("POST /my/bots/{bot}/versions/1/restore/", OWNER_DOES),
    Case("POST /my/bots/{bot}/data/", OWNER_DOES, {"bot_data": ZIP}),
    Case("POST /my/bots/{bot}/data/{data}/restore/", OWNER_DOES),
    Case("POST /competitions/{ladder}/enter/{bot}/", OWNER_DOES),
    Case("POST /competitions/{ladder}/withdraw/{bot}/", OWNER_DOES),
    Case("POST /competitions/{ladder}/teams/new/", SIGNED_IN_DO, {"name": "Knights"}),
    Case("POST /competitions/{course}/teams/new/", (LOGIN, 404, DONE, LOGIN, DONE), {"name": "Knights"}),
    Case("POST /competitions/{ladder}/teams/leave/", SIGNED_IN_DO),
    Case("POST /join/", SIGNED_IN_DO, {"code": "{code}"}),
    Case("POST /my/requests/", SIGNED_IN_DO, {"bot1": "A", "bot2": "B", "count": "1"}),
    Case("POST /my/requests/{requested}/cancel/", OWNER_DOES),
    Case("POST /my/account/tokens/{token}/revoke/", (LOGIN, 404, DONE, LOGIN, 404)),
    Case("POST /wiki/openings/edit/", SIGNED_IN_DO, {"base": "2", "title": "Openings", "text": "c4"}),
    Case("POST /wiki/openings/history/1/revert/", SIGNED_IN_DO, {"base": "2"}),
    *(Case(f"GET {path}", EVERYONE) for path in ("/play/", "/rooms/{room}/")),
    Case("GET /watch/matches/{played}/notes", EVERYONE),
    Case("GET /watch/matches/{hidden_match}/notes", OWNER_AND_STAFF),
    Case("GET /play/tiles/", SIGNED_IN),
    Case("POST /play/tiles/quick/", SIGNED_IN_DO),
    Case("POST /rooms/{room}/seats/", SIGNED_IN_DO, {"seat": "2", "player": "@me"}),
    Case("POST /rooms/{room}/leave/", OWNER_DOES),
    Case("GET /matches/{requested}/seats/1/", (LOGIN, 404, 200, LOGIN, 404)),
    Case("POST /matches/{requested}/seats/1/ticket/", (LOGIN, 409, 200, LOGIN, 409)),
    Case("GET /reset/", EVERYONE),
    Case("POST /reset/", (LOGIN, LOGIN, LOGIN, LOGIN, LOGIN), {"email": "alice@mail.test"}),
    Case("GET /my/account/mail/", SIGNED_IN),
    Case("POST /my/account/mail/", SIGNED_IN_DO, {"email": "new@mail.test"}),
    Case("GET /my/account/mail/confirm/{confirmation}/", (LOGIN, DONE, 200, LOGIN, DONE)),
    Case("POST /my/account/mail/remove/", SIGNED_IN_DO),
    Case("POST /my/account/mail/trials/", SIGNED_IN_DO),
    # These two only give a page with a link to the provider.
    Case("POST /login/github/", EVERYONE),
    Case("POST /my/account/connect/github/", SIGNED_IN),
    Case("POST /my/account/disconnect/github/", SIGNED_IN_DO),
    Case("GET /login/github/callback/", (LOGIN, DONE, DONE, LOGIN, DONE)),
    Case("GET /signup/name/", (LOGIN, LOGIN, LOGIN, LOGIN, LOGIN)),
    Case("POST /logout/", (DONE, DONE, DONE, DONE, DONE)),
    Case("GET {reset_link}", (DONE, DONE, DONE, DONE, DONE)),
    Case("GET /admin/login/", (LOGIN, 403, 403, LOGIN, DONE)),
    Case("GET /admin/password_change/", (DONE, DONE, DONE, DONE, DONE)),
    Case("GET /admin/", ONLY_STAFF),
]

API = [
    *(
        Case(f"GET {path}", EVERYONE)
        for path in (
            *("/.well-known/arena", "/api/v1/openapi.json", "/api/v1/competitions/", "/api/v1/bots/"),
            *(
                "/api/v1/matches/",
                "/api/v1/competitions/{ladder}/",
                "/api/v1/competitions/{ladder}/standings/",
            ),
            *("/api/v1/bots/{bot}/", "/api/v1/matches/{played}/", "{signed_zip}"),
        )
    ),
    Case("GET /api/v1/competitions/{course}/", OWNER_AND_STAFF),
    Case("GET /api/v1/competitions/{course}/standings/", OWNER_AND_STAFF),
    Case("GET /api/v1/competitions/{course}/heats/", OWNER_AND_STAFF),
    Case("GET /api/v1/bots/{hidden_bot}/", (404, 404, 200, 200, 200)),
    Case("GET /api/v1/matches/{hidden_match}/", (404, 404, 200, 200, 200)),
    *(
        Case(f"GET /api/{path}", ANY_TOKEN)
        for path in (
            *("auth/", "matches/", "matches/{played}/", "match-participations/", "bots/", "bots/{bot}/"),
            *("maps/", "maps/{map}/", "competitions/", "competitions/{ladder}/"),
        )
    ),
    Case("GET /api/competitions/{course}/", (403, 404, 200, 404, 200)),
    Case("GET /api/matches/{hidden_match}/", (403, 404, 200, 200, 200)),
    Case("GET /api/bots/{hidden_bot}/", (403, 404, 200, 200, 200)),
    Case("GET /api/bots/{bot}/zip/", (403, 404, 200, 200, 200)),
    Case("GET /api/bots/{bot}/data/", (403, 404, 200, 200, 200)),
    Case("GET /api/match-participations/{participation}/match-log/", (403, 404, 200, 404, 200)),
    Case("PATCH /api/bots/{bot}/", (403, 403, 200, 403, 403), {"bot_data_enabled": "true"}),
    Case(
        "POST /api/match-requests/request_single/",
        (403, 201, 201, 403, 201),
        {"bot1": "{bot}", "bot2": "{other_bot}"},
    ),
    Case(
        "POST /api/matches/{running}/frames/",
        (403, 403, 403, 204, 403),
        json={"attempt": 1, "first": 0, "frames": ["x"]},
    ),
    *(
        Case(f"GET /api/{path}", ANY_AUTHOR)
        for path in ("play/games/", "play/games/tiles/rules/", "rooms/{room}/", "seats/")
    ),
    Case("POST /api/play/quick/", ANY_AUTHOR_MAKES, json={"game": "tiles"}),
    Case("POST /api/play/remote-bots/", ANY_AUTHOR_MAKES, json={"game": "tiles", "name": "Far"}),
    Case("POST /api/rooms/", ANY_AUTHOR_MAKES, json={"game": "tiles", "players": ["@me", "B"]}),
    Case("POST /api/rooms/{room}/seats/", ANY_AUTHOR_MAKES, json={"player": "B"}),
    Case("POST /api/rooms/{room}/leave/", (403, 409, 201, 409, 409)),
    Case("POST /api/matches/{requested}/seats/1/ticket/", (403, 409, 201, 409, 409)),
    Case("POST /graphql/", ANY_TOKEN, json={"query": CLAIM}),
    Case("GET /api/arenaclient/backlog/", (403, 403, 403, 200, 200)),
    *(
        case
        for at in ("/api/arenaclient/", "/api/arenaclient/v1/")
        for case in client_calls(at, "matches", "results")
    ),
    *(
        case
        for at in (f"/api/arenaclient/{version}" for version in ("", "v1/", "v2/", "v3/"))
        for case in (
            *client_calls(at, "next-match", "submit-result"),
            Case(f"POST {at}set-status/", (403, 403, 403, 201, 201), {"status": "idle"}),
        )
    ),
    Case("GET /files/bot_zip/{bot}/A.zip", (403, 403, 403, 403, 403)),
    Case("PUT /uploads/{upload}", (403, 403, 403, 403, 403)),
    Case("PUT {signed_upload}", EVERYONE),
    Case("POST /webhooks/polar/", (404, 404, 404, 404, 404)),
]


@dataclass
class Stage:
    """It calls the whole application in this process, so that each request can be rolled back."""

    sessions: dict
    tokens: dict
    names: dict
    application = Client(enforce_csrf_checks=True)

    def ask(self, role, case, *, has_csrf_token=True, has_token=True):
        method, path = case.request.format(**self.names).split()
        is_for_tokens = path.startswith(("/api/", "/graphql/", "/uploads/"))
        headers = {"Cookie": f"csrftoken={CSRF}"}
        if role in self.sessions:
            headers["Cookie"] += f"; sessionid={self.sessions[role]}"
        if has_token and role in self.tokens:
            headers["Authorization"] = f"Token {self.tokens[role]}"
        if has_csrf_token and not is_for_tokens:
            headers["X-CSRFToken"] = CSRF
        texts = {name: value.format(**self.names) for name, value in case.form.items() if value != ZIP}
        files = dict.fromkeys(case.form.keys() - texts.keys(), ("bot.zip", ZIP))
        encoded = httpx.Request(method, path, data=texts, files=files, json=case.json)
        with transaction.atomic():
            reply = self.application.generic(
                method, path, encoded.read(), headers=headers | dict(encoded.headers)
            )
            transaction.set_rollback(True)
        assert not (is_for_tokens and reply.cookies)
        return reply

    def answer(self, role, case):
        reply = self.ask(role, case)
        if reply.get("Location", "").startswith("/admin/login/"):
            reply = self.ask(role, Case(f"GET {reply['Location']}", ()))
        if reply.status_code != 302:
            return reply.status_code
        return LOGIN if reply["Location"].startswith("/login/") else DONE


@pytest.fixture(scope="module")
def stage(server, tmp_path_factory):
    map_file = tmp_path_factory.mktemp("map") / "Plain.map"
    map_file.write_text("flat")
    manage.add_user("alice"), manage.add_user("bob"), manage.add_map(map_file)
    club, request = furnish(), RequestFactory().get("/")
    seat = club.played.participations.get(bot=club.bot)
    upload = Upload.objects.create(client=user("referee"))
    address = EmailAddress.objects.create(user=user("alice"), email="alice@mail.test")
    Token.issue(user("alice"), "to revoke")
    rows = {name: row for name, row in vars(club).items() if name != "referee"} | {
        "alice": user("alice"),
        "other_bot": seat.opponent,
        "participation": seat,
        "data": club.bot.data_versions.get(),
        "token": Token.objects.get(name="to revoke"),
        "map": Map.objects.get(),
        "upload": upload,
    }
    sessions = {role: session_of(name) for role, name in ROLES.items() if name}
    tokens = {role: manage.add_token(name) for role, name in ROLES.items() if name}
    names = {name: row.pk for name, row in rows.items()} | {
        "seat": seat.seat,
        "room": open_room(user("alice"), club.bot.game, [None, None]).code,
        "confirmation": EmailConfirmationHMAC(address).key,
        "code": club.course.join_code,
        "reset_link": reset_link(user("alice")),
        "signed_zip": downloads.bot_zip(club.bot).url(request).removeprefix("http://testserver"),
        "signed_upload": signed_url(request, "PUT", f"/uploads/{upload.pk}").removeprefix(
            "http://testserver"
        ),
    }
    # The arena has started without these, so nothing sends its letters.
    services = {"url": "http://testserver", "smtp_url": "smtp://127.0.0.1:1", "mail_from": "arena@mail.test"}
    with override_settings(
        OPTIONS=Options(dir=server[1], **services, github_client_id="id", github_client_secret="secret")
    ):
        yield Stage(sessions, tokens, names)
    connection.close()


def routes(patterns=None, prefix=""):
    """The whole pattern of each."""
    for one in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(one.pattern).removeprefix("^")
        if isinstance(one, URLResolver):
            yield from routes(one.url_patterns, route)
        else:
            yield route


@pytest.mark.parametrize("case", [*PAGES, *API], ids=lambda case: case.request)
def test_who_may(stage, case):
    assert {role: stage.answer(role, case) for role in ROLES} == dict(zip(ROLES, case.answers, strict=True))


def test_the_table_has_every_route(stage):
    paths = (case.request.format(**stage.names).split()[1].partition("?")[0] for case in (*PAGES, *API))
    tried = {resolve(path).route for path in paths if not path.startswith("/static/")}

    assert set(routes()) - tried - set(admin_paths()) == set()


def admin_paths():
    """The admin's own routes, which are made from its models, each with a path that it takes."""
    made = routes(admin.site.get_urls(), "admin/")
    paths = {route: "/" + re.sub(r"\(\?P<app_label>.*?\)", "wiki", route) for route in made}
    return {route: re.sub(r"\(\?P<.*?\)|<.*?>", "1", path).removesuffix("$") for route, path in paths.items()}


@pytest.mark.parametrize("role", list(ROLES)[:-1])
def test_every_route_of_the_admin_turns_away_all_but_staff(stage, role):
    own_forms = ("admin/login/", "admin/password_change/", "admin/logout/")
    paths = [path for route, path in admin_paths().items() if route not in own_forms]

    onward = {path: stage.ask(role, Case(f"GET {path}", ())).get("Location", "") for path in paths}

    assert len(paths) > 100
    assert [path for path in paths if not onward[path].startswith("/admin/login/")] == []


def test_staff_get_a_page_from_every_route_of_the_admin(stage):
    needs_more = ("/admin/logout/", "/admin/autocomplete/", "/admin/r/1/1/", "/admin/1")
    paths = [path for path in admin_paths().values() if path not in needs_more]

    statuses = {path: stage.ask("staff", Case(f"GET {path}", ())).status_code for path in paths}

    # It refuses to add or delete what only the rules may, and sends staff back from a row that is not there.
    allowed = {
        path: (200, 302, 403) if path.endswith(("/add/", "/delete/")) else (200, 302) for path in paths
    }
    assert {path: status for path, status in statuses.items() if status not in allowed[path]} == {}


def test_graphql_gives_private_files_only_to_those_who_may_have_them(stage):
    query = {"query": READ, "variables": {"id": global_id("MatchType", stage.names["played"])}}
    seat, seen = f"participant{stage.names['seat']}", {}

    for role in list(ROLES)[1:]:
        match = stage.ask(role, Case("POST /graphql/", (), json=query)).json()["data"]["node"]
        files = match[seat] | match["result"][seat] | match["result"]
        seen[role] = [name for name in ("botZipUrl", "botDataUrl", "matchLog", "replayFile") if files[name]]

    assert seen == {
        "other author": ["replayFile"],
        "owner": ["botZipUrl", "botDataUrl", "matchLog", "replayFile"],
        "client": ["botZipUrl", "botDataUrl", "replayFile"],
        "staff": ["botZipUrl", "botDataUrl", "matchLog", "replayFile"],
    }


@pytest.mark.parametrize("case", [case for case in PAGES if "POST" in case.request], ids=lambda c: c.request)
def test_no_other_site_can_send_a_form_for_the_owner(stage, case):
    reply = stage.ask("owner", case, has_csrf_token=False)

    assert reply.status_code == 403
    assert "That form has expired" in reply.text


@pytest.mark.parametrize("path", ["/api/auth/", "/api/bots/{bot}/zip/", "/api/v1/competitions/{course}/"])
def test_a_cookie_opens_nothing_of_the_api(stage, path):
    assert stage.ask("owner", Case(f"GET {path}", ()), has_token=False).status_code in (403, 404)


@pytest.mark.parametrize("role", ["stranger", "other author"])
def test_nothing_of_a_private_competition_shows_on_a_page_that_outsiders_get(stage, role):
    cases = [case for case in PAGES if case.request.startswith("GET")]
    replies = [stage.ask(role, case) for case in cases if case.answers[list(ROLES).index(role)] == 200]

    secrets = ("Course", "Hidden", "Yardstick", "Rooks", stage.names["code"])
    texts = {reply.request["PATH_INFO"]: str(reply.content) for reply in replies if not reply.streaming}
    assert len(texts) > 25
    assert [(path, word) for path, text in texts.items() for word in secrets if word in text] == []

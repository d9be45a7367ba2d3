"""Signing in through a real OpenID Connect provider, and through stand-ins for GitHub and Discord."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import httpx
import pytest
from pydantic import SecretStr
from structlog.testing import capture_logs

from tests.support.accounts import running_identity_provider
from tests.support.arena import manage
from tests.support.ladder import user
from tests.support.website import PASSWORD, text_of

# isort: split
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialToken
from allauth.socialaccount.providers.discord.views import DiscordOAuth2Adapter
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter

from arena_server.accounts import recent_sign_in
from arena_server.models import User

pytestmark = pytest.mark.slow

CONNECT, DISCONNECT, NAME = "/my/account/connect/oidc/", "/my/account/disconnect/oidc/", "/signup/name/"


@pytest.fixture(scope="module")
def identities(server):
    with running_identity_provider(server[0].base_url) as provider:
        yield provider


@pytest.fixture
def campus(identities, arena, set_options):
    set_options(**identities.options)
    return identities


@pytest.fixture
def through(campus):
    """Goes to the provider, signs in there, and gives the page that the visitor ends on."""

    def go(visitor, subject, path="/login/oidc/", **fields):
        return visitor.get(campus.answer(visitor.submit(path, **fields), sub=subject), follow_redirects=True)

    return go


def is_signed_in(visitor):
    return not visitor.get("/my/bots/").is_redirect


def test_a_newcomer_chooses_a_name_goes_on_and_later_signs_in_with_no_form(campus, through, visit):
    campus.add(
        "s-1", preferred_username="carol", name="Carol C", email="carol@mail.test", email_verified=True
    )
    carol = visit()

    assert "Continue with Campus" in carol.read("/login/")
    assert 'value="carol"' in through(carol, "s-1", next="/join/?code=CS-101").text
    assert User.objects.count() == 2
    assert 'value="CS-101"' in carol.submit(NAME, username="Caro", is_staff="on").text

    later = through(visit(), "s-1", next="//127.0.0.1:1/")
    assert (later.url.path, "Signed in as Caro" in text_of(later)) == ("/my/bots/", True)
    made = user("Caro")
    assert (made.has_usable_password(), made.is_staff, made.email, made.first_name) == (False, False, "", "")
    assert SocialAccount.objects.get().extra_data == {"username": "carol"}
    assert not SocialToken.objects.exists()


def test_a_matching_name_or_address_takes_over_no_account(campus, through, visit):
    EmailAddress.objects.create(user=user("alice"), email="alice@mail.test", verified=True)
    campus.add("s-2", preferred_username="alice", email="alice@mail.test", email_verified=True)
    cheat = visit()

    assert through(cheat, "s-2").url.path == NAME
    for name, why in (
        ("ALICE", "already exists"),
        ("\uff41lice", "already exists"),
        ("<a>", "valid username"),
    ):
        assert why in cheat.submit(NAME, username=name).text
    assert not is_signed_in(cheat)
    assert "Signed in as cheat" in text_of(cheat.submit(NAME, username="cheat"))
    assert EmailAddress.objects.get().user == user("alice")


def test_closed_sign_up_lets_in_only_those_who_have_connected(through, visit, set_options):
    early = visit()
    through(early, "early")
    set_options(sign_up=False)

    assert "Sign-up is closed" in through(visit(), "late").text
    assert "Sign-up is closed" in early.submit(NAME, username="early").text
    assert through(visit(), "late", process="connect").url.path == "/login/"
    assert User.objects.count() == 2
    assert "Connected" in through(visit("alice"), "a", CONNECT).text
    assert "Signed in as alice" in text_of(through(visit(), "a"))


@pytest.mark.parametrize("change", [{"is_active": False}, {"type": User.Type.ARENA_CLIENT}])
def test_someone_who_is_shut_out_stays_out(through, visit, change):
    through(visit("alice"), "a", CONNECT)
    User.objects.filter(username="alice").update(**change)
    alice = visit()

    assert "may not sign in" in through(alice, "a").text
    assert alice.submit(NAME, username="alice2").url.path == "/login/"
    assert not is_signed_in(alice)
    assert User.objects.count() == 2


def test_a_providers_account_signs_in_one_user(through, visit):
    first, second = visit(), visit()
    through(first, "twice"), through(second, "twice")
    first.submit(NAME, username="first")

    assert "has just been taken" in second.submit(NAME, username="second").text
    assert "signs in another user" in through(visit("bob"), "twice", CONNECT).text
    assert (SocialAccount.objects.get().user, User.objects.count()) == (user("first"), 3)


def test_a_callback_works_once_and_only_in_the_browser_that_began(campus, visit):
    bob, alice = visit("bob"), visit("alice")
    callback = campus.answer(bob.submit(CONNECT), sub="b")

    assert "has expired" in alice.get(callback, follow_redirects=True).text
    assert not SocialAccount.objects.exists()
    assert "Connected" in bob.get(callback, follow_redirects=True).text
    assert "has expired" in bob.get(callback, follow_redirects=True).text


def test_the_last_way_in_stays_until_there_is_a_password(through, visit):
    carol = visit()
    through(carol, "c"), carol.submit(NAME, username="carol")

    assert "Set a password first" in carol.submit(DISCONNECT).text
    carol.submit("/my/account/password/", new_password1=PASSWORD, new_password2=PASSWORD)
    assert "no longer signs you in" in carol.submit(DISCONNECT).text
    assert through(visit(), "c").url.path == NAME
    assert "Signed in as carol" in text_of(visit().submit("/login/", username="carol", password=PASSWORD))


def test_an_old_session_must_sign_in_again_to_change_the_ways_in(through, visit, monkeypatch):
    alice = visit("alice")
    through(alice, "a", CONNECT)

    with monkeypatch.context() as patch:
        patch.setattr(recent_sign_in, "RECENT_SECONDS", 0)
        for path in (CONNECT, DISCONNECT, "/my/account/password/"):
            assert "Sign in again" in alice.submit(path, new_password1=PASSWORD, new_password2=PASSWORD).text

    assert not user("alice").has_usable_password()
    assert through(alice, "a", next="/my/account/").url.path == "/my/account/"


def test_the_same_id_at_another_issuer_is_another_person(through, visit, server, set_options):
    through(visit("alice"), "1", CONNECT)
    halfway, stranger = visit(), visit()
    through(halfway, "2")

    with running_identity_provider(server[0].base_url) as other:
        set_options(**other.options)
        back = stranger.get(other.answer(stranger.submit("/login/oidc/"), sub="1"), follow_redirects=True)

    assert back.url.path == NAME
    assert halfway.submit(NAME, username="carol").url.path == "/login/"


def test_a_refusal_a_wrong_secret_and_a_dead_provider_each_say_so(campus, through, visit, set_options):
    stranger = visit()
    denied = campus.answer(stranger.submit("/login/oidc/"), action="deny")
    assert "You can try again" in stranger.get(denied, follow_redirects=True).text

    with capture_logs() as logs:
        set_options(oidc_client_secret=SecretStr("hush"))
        assert "have staff check its settings" in through(stranger, "s").text
        set_options(oidc_issuer=str(campus.http.base_url.join("/nowhere")))
        assert "have staff check its settings" in stranger.submit("/login/oidc/").text

    assert [line["cause"] for line in logs if line["event"] == "provider failed"] == [
        "OAuth2Error",
        "HTTPError",
    ]
    assert not is_signed_in(stranger)


def test_sign_ups_and_handshakes_are_limited(through, visit, set_options):
    set_options(sign_ups_an_hour=1)
    stranger = visit()
    stranger.submit("/signup/"), through(stranger, "s")

    assert stranger.submit(NAME, username="carol").status_code == 429
    set_options(logins_an_hour=0)
    assert stranger.submit("/login/oidc/").status_code == 429


def test_staff_can_see_and_end_a_connection_but_make_none(through, visit):
    through(visit("alice"), "a", CONNECT)
    manage.add_user("staff", staff=True)
    staff, at = visit("staff"), "/admin/socialaccount/socialaccount/"

    assert "alice" in staff.read(at)
    assert (
        staff.get(f"{at}add/").status_code == staff.get("/admin/account/emailaddress/add/").status_code == 403
    )
    staff.submit(f"{at}{SocialAccount.objects.get().pk}/delete/", post="yes")
    assert not SocialAccount.objects.exists()


@pytest.fixture
def stand_in(monkeypatch):
    """Takes the place of both sites, and gives what it was sent."""
    sent = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent.update(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            self.answer({"access_token": "granted"})

        def do_GET(self):
            sent["authorization"] = self.headers["Authorization"]
            name = {"/github": "login", "/discord": "username"}[self.path]
            self.answer({"id": 7, name: "carol", "email": "carol@mail.test", "verified": True})

        def answer(self, body):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        for adapter in (GitHubOAuth2Adapter, DiscordOAuth2Adapter):
            for name in ("authorize_url", "access_token_url", "profile_url", "emails_url"):
                url = f"http://127.0.0.1:{site.server_port}/{adapter.provider_id}"
                monkeypatch.setattr(adapter, name, url, raising=False)
        threading.Thread(target=site.serve_forever, args=[0.02]).start()
        yield sent
        site.shutdown()


@pytest.mark.parametrize(("slug", "scope"), [("github", ""), ("discord", "identify")])
def test_github_and_discord_are_asked_only_who_it_is(arena, stand_in, visit, set_options, slug, scope):
    set_options(
        url="https://arena.test/", **{f"{slug}_client_id": "id", f"{slug}_client_secret": SecretStr("s\n")}
    )
    carol = visit()

    asked = httpx.URL(carol.submit(f"/login/{slug}/?scope=more").headers["Refresh"].partition("=")[2]).params
    carol.get(f"/login/{slug}/callback/", params={"state": asked["state"], "code": "c"})

    assert (asked["scope"], asked["redirect_uri"]) == (scope, f"https://arena.test/login/{slug}/callback/")
    assert (stand_in["client_id"], stand_in["client_secret"], stand_in["code"]) == ("id", "s", "c")
    assert stand_in["authorization"].endswith(" granted")
    assert 'value="carol"' in carol.get(NAME).text
    assert "Signed in as carol" in text_of(carol.submit(NAME, username="carol"))
    assert list(SocialAccount.objects.values_list("provider", "uid")) == [(slug, "7")]
    assert not EmailAddress.objects.exists()
